#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// The parts of which every result is made. Throughout, NaN stands for a number that is absent.
namespace evenhand {

inline constexpr double kNoFigure = std::numeric_limits<double>::quiet_NaN();

/// A value with its interval. An unbounded limit is NaN.
struct Figure {
  double value = kNoFigure;
  double low = kNoFigure;
  double high = kNoFigure;
  /// Why it is undefined, if it is.
  std::optional<std::string> reason;

  bool defined() const { return !std::isnan(value); }
};

struct GroupId {
  /// One for each column, as in the file; nothing for a missing cell. A pool of groups has none.
  std::vector<std::optional<std::string>> values;
  std::string name;
};

/// docs/criteria.md defines them.
enum class Metric {
  none,
  share,
  base_rate,
  selection_rate,
  accuracy,
  tpr,
  fpr,
  tnr,
  fnr,
  ppv,
  npv,
  balanced_accuracy,
  average_odds,
  f1,
  auc,
  brier,
  log_loss,
  mean_label,
  mean_prediction,
  mean_error,
  mae,
  rmse,
  distribution,
  // The harms that the scan looks for, beside fnr and fpr.
  squared_error,
  error_rate,
  non_selection_rate,
  false_discovery_rate,
  // The mean price of a person's error, at the costs given.
  cost,
  impact_ratio,
};

std::string_view metric_name(Metric metric);
/// Throws an `InputError` for a name that is not one.
Metric find_metric(std::string_view name);

/// A few values by key, in the order in which they were added.
template <class Key, class Value>
struct Keyed : std::vector<std::pair<Key, Value>> {
  const Value* find(const Key& key) const {
    for (const auto& [each, value] : *this) {
      if (each == key) return &value;
    }
    return nullptr;
  }

  bool has(const Key& key) const { return find(key) != nullptr; }

  /// An empty value if there is none.
  const Value& operator[](const Key& key) const {
    static const Value kEmpty{};
    const Value* found = find(key);
    return found != nullptr ? *found : kEmpty;
  }
};

template <class Value>
using Named = Keyed<std::string, Value>;

}  // namespace evenhand
