#include "evenhand/models/rule.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/sort.hpp"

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

Buffer<double> fill_places(Values margins, Values weights, double room) {
  if (margins.empty()) return {};
  const double cut = last_margin(margins, weights, room);
  double tied = 0;
  for (std::size_t row = 0; row < margins.size(); ++row) {
    if (margins[row] > cut) room -= or_one(weights, row);
    if (margins[row] == cut) tied += or_one(weights, row);
  }
  const double share = std::clamp(room / tied, 0.0, 1.0);
  Buffer<double> shares(margins.size());
  for (std::size_t row = 0; row < margins.size(); ++row) {
    shares[row] = margins[row] > cut ? 1 : 0;
    if (margins[row] == cut) shares[row] = share;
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
    double left = draws[row];
    while (at + 1 < cuts.size() && left >= cuts[at].share) left -= cuts[at++].share;
    all[row] = scores[row] - cuts[at].threshold;
  }
  for (std::size_t row = 0; row < inputs.flip_values.size(); ++row) {
    if (inputs.groups[row] == flip->group && inputs.flip_values[row] < flip->cutoff)
      all[row] = -kInfinity;
  }
  return all;
}

Buffer<double> DecisionRule::expected_decisions(const RuleInputs& inputs,
                                                const RowWeights& row_weights) const {
  const std::size_t rows = inputs.scores.size();
  const bool ranked = capacity.has_value();
  if (!randomized()) {
    Buffer<double> values = margins(inputs, {}, ranked);
    if (ranked) return fill_places(values, row_weights.weight, capacity->room(row_weights, rows));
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
      weights.push_back(cut.share * or_one(row_weights.weight, row));
      above.push_back(inputs.scores[row] - cut.threshold);
    }
  }
  const Buffer<double> placed =
      ranked ? fill_places(above, weights, capacity->room(row_weights, rows)) : Buffer<double>();
  Buffer<double> decisions(rows, 0.0);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    double selected = above[at] >= 0 ? 1 : 0;
    if (ranked) selected = placed[at];
    double& decision = decisions[owners[at]];
    decision = std::min(1.0, decision + shares[at] * selected);
  }
  return decisions;
}

bool is_nearly_constant(double selection_rate, double base_rate) {
  return std::min(selection_rate, 1 - selection_rate) <
         std::min(0.1, std::min(base_rate, 1 - base_rate) / 4);
}

}  // namespace evenhand
