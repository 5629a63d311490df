#pragma once

#include <optional>
#include <span>

#include "evenhand/base/option.hpp"
#include "evenhand/metrics/limits.hpp"
#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The option that sets how hard a method pushes, for `frontier`.
struct Strength {
  /// One of the method's own; empty if it has none.
  std::string_view option;
  void (*set)(Training&, MethodOptions&, double) = nullptr;
  /// `count` strengths, from the mildest to the strongest.
  std::vector<double> (*path)(Training&, const MethodOptions&, std::size_t count) = nullptr;
  /// Whether that path is made of fractions of a gap, and so gives the gap away.
  bool follows_gap = false;
};

/// For methods that minimise an objective under a bound or a penalty, and so have a Price of
/// Fairness.
struct Pricing {
  double (*objective)(Training&, const Model&, const MethodOptions&) = nullptr;
  /// The options that leave `alpha` times the unfairness of the method's unbounded optimum.
  MethodOptions (*at_share)(Training&, MethodOptions, double alpha) = nullptr;
  /// Whether it has a price under these options. Null stands for always.
  bool (*applies)(const Dataset&, const MethodOptions&) = nullptr;
};

/// What a method cannot do without.
struct Needs {
  bool groups = true;
  bool binary_label = false;
  /// False if it can post-process somebody else's scores.
  bool training = true;
  bool features_beside_scores = false;
};

/// Why a method does not apply, as a `phrase` such as "it needs a numeric feature".
using Obstacle = std::optional<Message>;

/// One remedy. Each is defined in a file of its own and listed in table.cpp.
struct Method {
  std::string_view name;
  /// "pre", "in" or "post"; empty for the baseline.
  std::string_view stage;
  std::string_view summary;
  /// Made by `own_option`, and kept in `MethodOptions::own`. Methods may share one.
  std::vector<OwnOption> options;
  Needs needs;

  /// The learner's options are settled by then.
  Model (*fit)(Training&, const MethodOptions&) = nullptr;

  // The rest may be left out.

  /// Why it does not apply, beyond `needs`.
  Obstacle (*obstacle)(const Dataset&, const MethodOptions&) = nullptr;
  /// Fills in those of its defaults that depend on the data.
  void (*fill_defaults)(const Dataset&, MethodOptions&) = nullptr;
  /// For `fit`: settles those of its options that depend on the training rows.
  void (*settle)(Training&, MethodOptions&) = nullptr;
  /// The settings among which `compare` chooses, mildest first. Null keeps the options as given.
  std::vector<MethodOptions> (*variants)(Training&, const MethodOptions&) = nullptr;
  Strength strength;
  Pricing pricing;
  /// What the tuning of the learner minimises on a held-out fold. Null uses the baseline's loss.
  double (*held_out_objective)(Fold&, const MethodOptions&) = nullptr;
  /// The fairness penalty of one of its models on any rows.
  double (*held_out_penalty)(const Model&, Subset&, const MethodOptions&) = nullptr;
  /// For a method whose scorer is its own, with the method's name as its kind: as `Learner::load`.
  std::shared_ptr<const Scorer> (*load)(const Json&, const ScorerContext&) = nullptr;
  /// For a method that meets a bound: whether it does so through `Demands`, which sees to every
  /// limit.
  bool (*meets_all_limits)(const Dataset&, const MethodOptions&) = nullptr;
  /// A method that makes up people is recommended only to a user who named it.
  bool invents_people = false;
  /// Whether it sees to a certificate and a floor itself; see `BoundOptions`.
  bool meets_demands = false;
  /// Where the learner is left to `compare`, such a method is tried on the linear one.
  bool best_when_linear = false;

  bool is_baseline() const { return stage.empty(); }
  bool meets_a_bound() const { return meets_all_limits != nullptr; }
  bool has_price(const Dataset& dataset, const MethodOptions& settings) const {
    return pricing.objective != nullptr &&
           (pricing.applies == nullptr || pricing.applies(dataset, settings));
  }
  /// Null unless it is one of its own.
  const OwnOption* find_option(std::string_view option) const;
};

/// The first is the baseline.
std::span<const Method> methods();
const Method& find_method(std::string_view name);
const Method& baseline_method();
/// What `frontier` traces unless it is told otherwise.
const Method& usual_frontier_method(const Learner& learner, Task task);

/// Adds a row to the table of methods. Call it before anything else in the library.
void add_method(Method method);

/// The limits that a gap is held to, and who is judged.
Policy policy_of(const MethodOptions& options);
/// The same for one criterion among the groups of these columns, with any limits of their own.
Policy policy_of(const MethodOptions& options, const std::vector<std::string>& columns,
                 const Criterion& criterion);

/// All that must hold, the first one first.
std::vector<const Criterion*> criteria_of(const MethodOptions& options);

Obstacle obstacle_to(const Method& method, const Dataset& dataset, const MethodOptions& options);

/// Fits the method, and refuses a model that breaks its own promise.
Model fit_method(const Method& method, Training& training, const MethodOptions& options);

/// The value of the method's strength option; NaN unless it is set, and is a number.
double strength_of(const Method& method, const MethodOptions& options);

/// `count` numbers evenly spaced from `first` to `last`.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

/// `options` with `member` set to each of `values`, or as they are if it was given.
template <class Owned>
std::vector<MethodOptions> vary(const MethodOptions& options, std::optional<double> Owned::* member,
                                const std::vector<double>& values) {
  if (options.own.get<Owned>().*member) return {options};
  std::vector<MethodOptions> variants(values.size(), options);
  for (std::size_t at = 0; at < values.size(); ++at)
    variants[at].own.edit<Owned>().*member = values[at];
  return variants;
}

}  // namespace evenhand
