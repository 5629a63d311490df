#include "evenhand/study/commands/deployment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

Deployment::Deployment(const Job& job, RunLog& log)
    : log_(log), saved_(*job.supplied.model), model_(saved_.model) {
  const std::vector<std::string>& names = job.data().names();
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

Buffer<double> Deployment::score(Subset& batch, UnseenCounts& unseen) const {
  if (model_.needs_group()) {
    const Buffer<std::int32_t> groups = batch.groups_for(model_);
    const auto stranger =
        std::ranges::find(groups, static_cast<std::int32_t>(model_.groups.size()));
    if (model_.hides_groups) {
      unseen[""] +=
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
  for (std::size_t at = 0; at < model_.schema->size(); ++at) {
    const Feature& feature = model_.schema->features()[at];
    const Column& column = batch.cohort().input(feature.name);
    if (feature.numeric) {
      if (feature.withheld || feature.missing_share > 0 ||
          !std::isnan(dot(column.numbers, column.numbers)))
        continue;
      unseen[feature.name] +=
          std::ranges::count_if(column.numbers, [](double x) { return std::isnan(x); });
      continue;
    }
    const std::vector<std::int32_t> matched = model_.schema->match_levels(at, column);
    const auto is_unseen = [&](std::int32_t level) {
      return level < 0 || feature.levels[level].key == kRareLevel.key;
    };
    if (std::ranges::none_of(matched, is_unseen)) continue;
    unseen[feature.name] +=
        std::ranges::count_if(column.codes, [&](auto code) { return is_unseen(matched[code]); });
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

void Deployment::account_for(const UnseenCounts& unseen, std::size_t rows) const {
  // Fewer may well be just the people of a small group.
  constexpr std::size_t kStrangersToRefuse = 30;
  for (const auto& [name, count] : unseen) {
    if (count == 0) continue;
    const std::string start = count_text(count) + (count == 1 ? " row has" : " rows have");
    const bool mostly_strangers = count >= kStrangersToRefuse && 2 * count > rows;
    if (name.empty() && mostly_strangers && !model_.hides_many) {
      throw InputError(
          "unknown_group",
          "The model decides by group, and {} one that it was not trained on. It knows {}.", start,
          quote_all(Grouping{.groups = model_.groups}.names()));
    }
    if (name.empty()) {
      log_.note(
          Message("unseen_group",
                  "{} a group that training had few or no people of; they get the common rule.",
                  start)
              .rests_on(count));
      continue;
    }
    const Feature& feature = *std::ranges::find(model_.schema->features(), name, &Feature::name);
    if (feature.numeric) {
      // An empty cell, like a row left out for one, says nothing of who its owner is.
      log_.note(Message("unseen_missing",
                        "{} no value of {}, which few or no training rows lacked; the training "
                        "median is used.",
                        start, quote(name))
                    .about_nobody());
      continue;
    }
    log_.note(Message("unseen_category", "{} a value of {} that training {}; {}.", start,
                      quote(name),
                      feature.hides_rare ? phrase("seldom or never saw") : phrase("never saw"),
                      feature.pools_rare() ? phrase("such values are scored alike")
                      : feature.hides_rare ? phrase("such values are scored as the commonest one")
                                           : phrase("that feature adds nothing to their score"))
                  .rests_on(count));
  }
}

}  // namespace evenhand
