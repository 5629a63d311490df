#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/models/capacity.hpp"

namespace evenhand {

/// The margin at which the places run out.
double last_margin(Values margins, Values weights, double room);

/// The share of each row that gets one of the places, by falling margin. Rows tied at the cut
/// share what is left in proportion, so the order of rows changes nothing.
Buffer<double> fill_places(Values margins, Values weights, double room);

/// A threshold, and the share of a group's people who are held to it.
struct Cut {
  double threshold = 0;
  double share = 1;
};

/// In one group, nobody whose value in a column is below the cutoff is selected.
struct Flip {
  std::int32_t group = 0;
  std::string column;
  double cutoff = 0;
};

/// What a rule reads about each row. Groups and flip values are empty if it does not need them.
struct RuleInputs {
  Values scores;
  Buffer<std::int32_t> groups;
  Buffer<double> flip_values;
  /// Holds `scores`, if they are not the model's own.
  Buffer<double> adjusted;
};

/// How scores become decisions.
struct DecisionRule {
  /// Positive at a score of at least this, unless the group has cuts of its own.
  double threshold = 0.5;
  std::vector<std::vector<Cut>> group_cuts;
  std::optional<Flip> flip;
  /// If set, people are ranked by margin instead.
  std::optional<Capacity> capacity;
  /// Keys the draws among a group's cuts and among people tied for the last place.
  std::uint64_t seed = 0;

  bool randomized() const;
  bool reads_groups() const { return flip || !group_cuts.empty(); }

  /// How far each row stands above its own threshold; at or above 0 is positive. `draws`, from 0
  /// to 1, choose among a group's cuts if it has several. For ranking, only the order is meant.
  Buffer<double> margins(const RuleInputs& inputs, Values draws, bool for_ranking) const;

  /// The expected share of each row that is selected.
  Buffer<double> expected_decisions(const RuleInputs& inputs, const RowWeights& row_weights) const;
};

/// Whether a rule gives nearly everyone the same decision: its rarer decision goes to under 10% of
/// people and to under a quarter as many as have the rarer outcome.
bool is_nearly_constant(double selection_rate, double base_rate);

}  // namespace evenhand
