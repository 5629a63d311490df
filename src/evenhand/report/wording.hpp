#pragma once

#include <string>

#include "evenhand/report/figures.hpp"

namespace evenhand::report {

/// One result, and the words for its rates and criteria in its label's own values.
class Wording {
 public:
  /// `full` is for a report; otherwise the account is short enough for a terminal.
  Wording(View whole, bool is_full);

  /// The same words for one class of several, against the rest.
  Wording for_class(const std::string& name) const;

  /// A column's title: "Graduate recognised (TPR)".
  std::string title(std::string_view metric) const;
  /// A phrase for a sentence: "the share of those truly Graduate who are recognised".
  std::string meaning(std::string_view metric) const;
  /// What a criterion asks for, as a clause.
  std::string demand(std::string_view name) const;
  /// One group's figure as a sentence, with its counts where they are people.
  std::string in_people(View group, View slice, std::string_view metric) const;

  Format metric_format(std::string_view metric) const;
  Format gap_format(std::string_view name) const;
  /// The metric that says how good a model is: accuracy, or for a real label rmse.
  std::string quality() const { return regression ? "rmse" : "accuracy"; }

  /// In an audit made while training, the grouping that remedies act on.
  View remedied(View audit) const;
  /// The gap of that grouping on the chosen criterion.
  View remedied_gap(View audit) const { return remedied(audit)["gaps"][criterion]; }
  /// The rows on which a trained model is shown: "held-out" or "training".
  std::string shown_rows() const { return has_test ? "held-out" : "training"; }

  View result;
  bool full;
  bool regression;
  bool has_test;
  std::string criterion;
  std::string label;
  std::string positive;
  std::string negative;
  /// "95%".
  std::string confidence;
};

/// "Gender", or "Gender and Age together".
std::string grouping_name(View grouping);
/// "equal opportunity".
std::string criterion_name(std::string name);
std::string capitalised(std::string text);
Tone verdict_tone(View gap);
TableCell verdict_cell(View gap);

}  // namespace evenhand::report
