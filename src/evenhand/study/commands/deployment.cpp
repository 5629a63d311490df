#include "evenhand/study/commands/deployment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

Deployment::Deployment(const Job& job, RunLog& log)
    : columns_(job.data().names()), saved_(*job.supplied.model), model_(saved_.model) {
  const std::vector<std::string>& names = job.data().names();
  if (!saved_.roles.as_stored) job.data().expect_style(saved_.profile.style);
  if (saved_.held_out_exceeds) {
    log.note(Message("held_out_exceeded",
                     "This model exceeded the limits on held-out rows when it was fitted.")
                 .about_nobody());
  }
  Roles merging;
  for (std::size_t at = 0; model_.needs_group() && at < model_.group_columns.size(); ++at) {
    std::string& column = model_.group_columns[at];
    const std::string& spelt =
        names[find_column(names, column, phrase("The model needs the group to decide"))];
    for (const std::string& given : saved_.roles.names) {
      if (saved_.merges_names && given.starts_with(column + "="))
        merging.names.push_back(spelt + given.substr(column.size()));
    }
    column = spelt;
  }
  names_ = Names(merging);
  for (std::size_t at = 0; at < model_.group_columns.size(); ++at) {
    std::vector<Level> levels;
    for (const Group& group : model_.groups) levels.push_back(group.values[at]);
    names_.merge_into(model_.group_columns[at], std::move(levels));
  }
  const auto& asked = job.options.method.capacity;
  if (model_.task == Task::regression && (asked || !job.options.thresholds.empty())) {
    throw InputError("conflicting_options",
                     "{@capacity} and {@threshold} are for models of a binary label.");
  }
  if (asked && model_.promise && !model_.rule.capacity) {
    throw InputError("would_undo_bound",
                     "The model was fitted to keep its {} gap within {} at its own thresholds, and "
                     "a capacity would undo that. Fit it again with {@capacity} {}.",
                     model_.promise->criterion, model_.promise->bound, asked->text());
  }
  if (asked && model_.rule.capacity && asked->text() != model_.rule.capacity->text() &&
      !model_.promise) {
    log.note(Message("other_capacity",
                     "The model was fitted for a capacity of {}; its gaps at {} may differ.",
                     model_.rule.capacity->text(), asked->text())
                 .about_nobody());
  }
  if (asked) model_.rule.capacity = asked;
  if (model_.rule.capacity) model_.rule.capacity->among = 0;
}

void Deployment::add_needed_roles(Roles& roles) const {
  if (!model_.scorer->reads_given_scores() && !roles.score.empty())
    throw InputError("conflicting_options",
                     "This model makes its own scores: give {@model} or {@score}, not both.");
  if (roles.score.empty()) roles.score = saved_.roles.score;
  roles.lower_is_positive = saved_.roles.lower_is_positive;
  roles.as_stored = saved_.roles.as_stored;
  for (const std::string& text : saved_.roles.missing) {
    if (text.find('=') == std::string::npos) {
      roles.missing.push_back(text);
    } else if (const auto [name, value] = split_assignment(text, "missing", columns_);
               has_column(columns_, name)) {
      roles.missing.push_back(columns_[find_column(columns_, name, OptionName{"missing"})] + "=" +
                              value);
    }
  }
  for (std::size_t at = 0; model_.needs_group() && at < model_.group_columns.size(); ++at) {
    const std::string& column = model_.group_columns[at];
    const std::vector<double> edges =
        band_edges(saved_.roles.bands, saved_.model.group_columns[at]);
    const std::vector<double> given = band_edges(roles.bands, column);
    if (!given.empty() && given != edges) {
      throw InputError(
          "bad_option_value",
          "{@bands}: the model decides by its own groups of {}, so they cannot be changed.",
          quote(column));
    }
    if (std::ranges::count(roles.groups, column) == 0) roles.groups.push_back(column);
    if (!given.empty()) continue;
    for (const double edge : edges) roles.bands.push_back(fmt::format("{}={}", column, edge));
  }
}

Grouping Deployment::group(const Cohort& cohort) const {
  return group_by(cohort, model_.needs_group() ? model_.group_columns : std::vector<std::string>(),
                  names_);
}

Buffer<double> Deployment::score(Subset& batch, InputCounts& counts) const {
  counts.add(count_inputs(saved_, batch.cohort()));
  if (model_.needs_group()) {
    const Buffer<std::int32_t> groups = batch.groups_for(model_);
    const auto stranger =
        std::ranges::find(groups, static_cast<std::int32_t>(model_.groups.size()));
    if (model_.hides_groups) {
      counts.strangers +=
          std::count(stranger, groups.end(), static_cast<std::int32_t>(model_.groups.size()));
    } else if (stranger != groups.end()) {
      const std::size_t row = stranger - groups.begin();
      const Grouping known{.groups = model_.groups};
      throw RowError(row, {"unknown_group",
                           "the model decides by group, and was not trained on {}. It knows {}.",
                           quote(batch.grouping().groups[batch.grouping().codes[row]].name),
                           quote_all(known.names())});
    }
  }
  Buffer<double> scores = batch.score(model_);
  const auto broken =
      std::ranges::find_if(scores, [](double score) { return !std::isfinite(score); });
  if (broken != scores.end())
    throw RowError(
        broken - scores.begin(),
        {"bad_number", "its score is missing, or its features are too large to give one."});
  return scores;
}

Model Deployment::at_threshold(double threshold) const {
  if (model_.promise) {
    throw InputError("would_undo_bound",
                     "The model was fitted to keep its {} gap within {} by its own rule, and "
                     "{@threshold} would undo that.",
                     model_.promise->criterion, model_.promise->bound);
  }
  Model model = model_;
  model.rule.threshold = rising(saved_.roles, threshold);
  model.rule.capacity.reset();
  return model;
}

void Deployment::check_places(double people) const {
  if (!model_.promise || !model_.rule.capacity) return;
  const Capacity& fitted = *saved_.model.rule.capacity;
  const double places = model_.rule.capacity->places(people);
  const double expected = fitted.places(people);
  // The same number of places serves a cohort of about the same size.
  constexpr double kSameSize = 0.1;
  const double leeway =
      model_.rule.capacity->text() == fitted.text() ? kSameSize * expected + 1 : 0;
  const double share = fitted.percent ? fitted.amount : 100 * fitted.amount / fitted.among;
  // The message below gives the share to four digits, and that must be accepted.
  const bool same_share = model_.rule.capacity->percent &&
                          std::abs(model_.rule.capacity->amount - share) < 1e-3 * share;
  if (std::abs(places - expected) <= leeway || same_share) return;
  throw InputError(
      "would_undo_bound",
      "The model was fitted to keep its {} gap within {} at a capacity of {:.4g}%, which is {} of "
      "these {} people, not {}. Use that capacity, or fit it again for the new one.",
      model_.promise->criterion, model_.promise->bound, share, count_text(expected),
      count_text(people), count_text(places));
}

}  // namespace evenhand
