#include "evenhand/models/model.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/sort.hpp"

namespace evenhand {

double QuantileMap::apply(double value) const {
  if (from.empty() || std::isnan(value)) return value;
  if (value <= from.front()) return to.front() + (value - from.front());
  if (value >= from.back()) return to.back() + (value - from.back());
  const std::size_t at = count_up_to(from, value) - 1;
  return to[at] + (to[at + 1] - to[at]) * ((value - from[at]) / (from[at + 1] - from[at]));
}

bool Model::needs_group() const {
  return !repairs.empty() || shift || rule.reads_groups() || (scorer && scorer->reads_groups());
}

bool Model::reads_group(const std::vector<std::string>& columns) const {
  return needs_group() || std::ranges::any_of(inputs(), [&](const Input& input) {
           return std::ranges::count(columns, input.name) > 0;
         });
}

std::vector<Input> Model::inputs() const {
  std::vector<Input> all;
  for (const Feature& feature : schema->features()) {
    all.push_back({feature.name, feature.numeric ? Input::Kind::numbers : Input::Kind::words});
    if (feature.durations) all.back().kind = Input::Kind::durations;
  }
  if (rule.flip && std::ranges::count(all, rule.flip->column, &Input::name) == 0)
    all.push_back({rule.flip->column, Input::Kind::numbers});
  return all;
}

}  // namespace evenhand
