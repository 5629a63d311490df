#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The option that sets how hard a method pushes, for `frontier`.
struct Strength {
  /// Empty if the method has none.
  std::string_view option;
  void (*set)(Training&, MethodOptions&, double) = nullptr;
  /// `count` strengths, from the mildest to the strongest.
  std::vector<double> (*path)(Training&, const MethodOptions&, std::size_t count) = nullptr;
};

/// For methods that minimise an objective under a bound, and so have a Price of Fairness.
struct Pricing {
  double (*objective)(Training&, const Model&, const MethodOptions&) = nullptr;
  /// The options that leave `alpha` times the unfairness of the method's unbounded optimum.
  MethodOptions (*at_share)(Training&, MethodOptions, double alpha) = nullptr;
};

/// What a method cannot do without.
struct Needs {
  bool groups = true;
  bool binary_label = false;
  /// False if it can post-process somebody else's scores.
  bool training = true;
};

/// One remedy. Each is defined in a file of its own and listed in table.cpp.
struct Method {
  std::string_view name;
  /// "pre", "in" or "post"; empty for the baseline.
  std::string_view stage;
  std::string_view summary;
  /// The options that only it, or few methods, read.
  std::vector<std::string_view> options;
  Needs needs;
  /// `options.l2` is set.
  Model (*fit)(Training&, const MethodOptions&) = nullptr;
  /// Why it does not apply, beyond `needs`; empty if it does.
  std::string (*obstacle)(const Material&, const MethodOptions&) = nullptr;
  /// The settings among which `compare` chooses, mildest first. Null keeps the options as given.
  std::vector<MethodOptions> (*variants)(Training&, const MethodOptions&) = nullptr;
  Strength strength;
  Pricing pricing;
  /// What `--l2 auto` minimises on a held-out fold. Null uses the baseline's loss.
  double (*held_out_objective)(Fold&, const MethodOptions&) = nullptr;
  /// A method that makes up people is recommended only to a user who named it.
  bool invents_people = false;

  bool takes(std::string_view option) const { return std::ranges::count(options, option) > 0; }
};

std::span<const Method> methods();
const Method& find_method(std::string_view name);

/// Why the method does not apply to this material; empty if it does.
std::string obstacle_to(const Method& method, const Material& material,
                        const MethodOptions& options);

/// `options` with the L2 strength chosen by cross-validation, unless it is set.
MethodOptions with_l2_chosen(const Method& method, Training& training, MethodOptions options);

/// Fits the method, and refuses a model that breaks its own promise.
Model fit_method(const Method& method, Training& training, const MethodOptions& options);

/// The mean loss of one of our own models on held-out rows, in its training units.
double held_out_loss(const Model& model, Sample& rows);

/// `count` numbers evenly spaced from `first` to `last`.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

/// `options` with `member` set to each of `values`, or as they are if it was given.
std::vector<MethodOptions> vary(const MethodOptions& options,
                                std::optional<double> MethodOptions::* member,
                                const std::vector<double>& values);

}  // namespace evenhand
