#pragma once

#include "evenhand/results/figure.hpp"

/// The answers of the analyses: the scan, drift, proxies and leaks.
namespace evenhand {

struct ScanResult {
  struct Condition {
    std::string column;
    std::string text;
  };
  /// Its figures come from the confirming half of the people alone.
  struct Subgroup {
    std::string name;
    std::vector<Condition> conditions;
    Metric metric = Metric::none;
    double people = kNoFigure;
    double confirming_people = kNoFigure;
    Figure inside;
    Figure outside;
    Figure excess;
  };

  std::vector<Metric> metrics;
  std::size_t columns = 0;
  std::size_t tested = 0;
  std::vector<Subgroup> subgroups;
  /// In a report: some subgroups are too small to be shown.
  bool withheld = false;
};

/// How people differ from those on whom a model was trained.
struct DriftResult {
  struct Share : GroupId {
    double then = 0;
    double now = 0;
    Figure change;
    bool moved = false;
  };
  struct Gap {
    Figure then;
    Figure now;
    bool reversed = false;
    bool moved = false;
  };
  struct Grouping {
    std::vector<std::string> columns;
    std::vector<Share> groups;
    Named<Gap> gaps;
  };
  struct Feature {
    std::string name;
    double stability_index = 0;
    bool moved = false;
  };

  double training_people = 0;
  std::vector<Grouping> groupings;
  /// Those that moved most come first.
  std::vector<Feature> features;
  /// In a report: some shares or gaps cannot be shown.
  bool withheld = false;
};

/// How well the features predict a group column.
struct ProxyResult {
  struct Group : GroupId {
    Figure auc;
  };
  struct Feature {
    std::string name;
    Figure auc;
    GroupId group;
  };

  std::string column;
  /// Of all features together, for the group that they predict best.
  Figure auc;
  std::vector<Group> groups;
  std::vector<Feature> features;
};

/// A column that may give the label away.
struct LeakResult {
  /// `condition` holds for `people` of the `of` who have the outcome, and for `others`.
  struct Giveaway {
    std::string condition;
    std::string outcome;
    double people = 0;
    double of = 0;
    double others = 0;
  };

  std::string name;
  Figure auc;
  std::optional<Giveaway> giveaway;
};

}  // namespace evenhand
