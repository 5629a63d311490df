#include "evenhand/models/rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"

#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

double last_margin(Values margins, Values weights, double room) {
  if (weights.empty()) {
    Buffer<double> sorted(margins.begin(), margins.end());
    const auto last = sorted.end() - std::min<std::size_t>(sorted.size(), std::floor(room) + 1);
    std::ranges::nth_element(sorted, last);
    return *last;
  }
  const Rows order = order_descending(margins);
  for (const auto row : order) {
    room -= weights[row];
    if (room < 0) return margins[row];
  }
  return margins[order.back()];
}

Capacity Capacity::parse(std::string_view text) {
  std::string_view number = trim(text);
  const bool percent = number.ends_with('%');
  const auto amount = plain_number(trim(number.substr(0, number.size() - (percent ? 1 : 0))));
  if (!amount || *amount < 0 || (percent ? *amount > 100 : *amount != std::floor(*amount))) {
    throw InputError(
        fmt::format("--capacity {}: give a whole number of places, such as 150, or a percentage "
                    "from 0% to 100%.",
                    quote(text)));
  }
  return {*amount, percent};
}

std::string Capacity::text() const { return number_text(amount) + (percent ? "%" : ""); }

double Capacity::places(double people) const {
  const double whole = percent ? 100 : among;
  // The nudge keeps 29% of 100 from rounding down to 28.
  return std::min(people, whole > 0 ? std::floor(amount * people / whole * (1 + 1e-14)) : amount);
}

double Capacity::room(const Mass& mass, std::size_t rows) const {
  const double people = total_weight(mass.people, rows);
  return places(people) * (mass.sampled() ? total_weight(mass.weight, rows) / people : 1);
}

Buffer<double> fill_places(Values margins, Values weights, double room) {
  if (margins.empty()) return {};
  const double cut = last_margin(margins, weights, room);
  double tied = 0;
  for (std::size_t row = 0; row < margins.size(); ++row) {
    room -= margins[row] > cut ? or_one(weights, row) : 0;
    tied += margins[row] == cut ? or_one(weights, row) : 0;
  }
  const double share = std::clamp(room / tied, 0.0, 1.0);
  Buffer<double> shares(margins.size());
  for (std::size_t row = 0; row < margins.size(); ++row) {
    shares[row] = margins[row] == cut ? share : margins[row] > cut ? 1 : 0;
  }
  return shares;
}

bool DecisionRule::randomized() const {
  return std::ranges::any_of(group_cuts, [](const auto& cuts) { return cuts.size() > 1; });
}

Buffer<double> DecisionRule::margins(const RuleInputs& inputs, Values draws,
                                     bool for_ranking) const {
  const Values scores = inputs.scores;
  Buffer<double> all(scores.size());
  if (group_cuts.empty()) {
    // Subtracting a common threshold could make tiny scores tie.
    const double common = for_ranking ? 0 : threshold;
    for (std::size_t row = 0; row < all.size(); ++row) all[row] = scores[row] - common;
  } else {
    std::vector<double> first_cuts;
    for (const auto& cuts : group_cuts) first_cuts.push_back(cuts[0].threshold);
    first_cuts.push_back(threshold);
    for (std::size_t row = 0; row < all.size(); ++row)
      all[row] = scores[row] - first_cuts[inputs.groups[row]];
  }
  for (std::size_t row = 0; row < draws.size(); ++row) {
    if (std::cmp_equal(inputs.groups[row], group_cuts.size())) continue;
    const std::vector<Cut>& cuts = group_cuts[inputs.groups[row]];
    std::size_t at = 0;
    for (double left = draws[row]; at + 1 < cuts.size() && (left -= cuts[at].share) >= 0;) ++at;
    all[row] = scores[row] - cuts[at].threshold;
  }
  for (std::size_t row = 0; row < inputs.flip_values.size(); ++row) {
    if (inputs.groups[row] == flip->group && inputs.flip_values[row] < flip->cutoff)
      all[row] = -kInfinity;
  }
  return all;
}

Buffer<double> DecisionRule::expected_decisions(const RuleInputs& inputs, const Mass& mass) const {
  const std::size_t rows = inputs.scores.size();
  const bool ranked = capacity.has_value();
  if (!randomized()) {
    Buffer<double> values = margins(inputs, {}, ranked);
    if (ranked) return fill_places(values, mass.weight, capacity->room(mass, rows));
    for (double& value : values)
      value = std::copysign(0.5, value + 0.0) + 0.5;  // 1 if at least 0, with no branch
    return values;
  }

  // Each row is split into one piece for each of its group's cuts.
  const std::vector<Cut> whole = {{threshold}};
  Rows owners;
  Buffer<double> shares;
  Buffer<double> weights;
  Buffer<double> above;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto group = static_cast<std::size_t>(inputs.groups[row]);

    for (const Cut& cut : group < group_cuts.size() ? group_cuts[group] : whole) {
      owners.push_back(row);
      shares.push_back(cut.share);
      weights.push_back(cut.share * or_one(mass.weight, row));
      above.push_back(inputs.scores[row] - cut.threshold);
    }
  }
  const Buffer<double> placed =
      ranked ? fill_places(above, weights, capacity->room(mass, rows)) : Buffer<double>();
  Buffer<double> decisions(rows, 0.0);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    double& decision = decisions[owners[at]];
    decision = std::min(1.0, decision + shares[at] * (ranked           ? placed[at]
                                                      : above[at] >= 0 ? 1
                                                                       : 0));
  }
  return decisions;
}

bool is_nearly_constant(double selection_rate, double base_rate) {
  return std::min(selection_rate, 1 - selection_rate) <
         std::min(0.1, std::min(base_rate, 1 - base_rate) / 4);
}

}  // namespace evenhand
