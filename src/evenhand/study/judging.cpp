#include "evenhand/study/judging.hpp"

#include <algorithm>
#include <map>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/label_unit.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {

namespace {

// The group of a one-column grouping that "V" or "COL=V" names, if any.
std::optional<std::size_t> find_reference(const Grouping& grouping, const std::string& text) {
  const bool qualified = fold(text).starts_with(fold(grouping.columns[0] + "="));
  const std::string value = qualified ? text.substr(text.find('=') + 1) : text;
  try {
    return find_group(grouping.groups, value, "reference");
  } catch (const InputError&) {
    if (qualified) throw;
    return std::nullopt;
  }
}

// For each grouping, the group that has the chosen value in each of its columns.
std::vector<std::optional<std::size_t>> find_references(const std::vector<Grouping>& groupings,
                                                        const std::vector<std::string>& texts) {
  std::map<std::string, std::string> key_in_column;
  for (const auto& text : texts) {
    std::vector<std::string> holders;
    for (const Grouping& grouping : groupings) {
      if (grouping.columns.size() > 1) break;
      const auto found = find_reference(grouping, text);
      if (!found) continue;
      holders.push_back(grouping.columns[0]);
      key_in_column[holders.back()] = grouping.groups[*found].values[0].key;
    }
    if (holders.size() > 1) {
      throw InputError("ambiguous_value", "{@reference} {} is a value of {}. Write it as '{}={}'.",
                       quote(text), quote_all(holders), holders[0], text);
    }
    // This throws, and names the nearest groups.
    if (holders.empty() && !groupings.empty()) find_group(groupings[0].groups, text, "reference");
  }
  const auto is_chosen = [&](const std::string& column, const Level& level) {
    return key_in_column.contains(column) && key_in_column[column] == level.key;
  };
  std::vector<std::optional<std::size_t>> references;
  for (const Grouping& grouping : groupings) {
    const auto found = std::ranges::find_if(grouping.groups, [&](const Group& group) {
      return std::ranges::equal(grouping.columns, group.values, is_chosen);
    });
    references.emplace_back();
    if (found != grouping.groups.end()) references.back() = found - grouping.groups.begin();
  }
  return references;
}

}  // namespace

AuditSettings audit_settings(const Options& options, RunLog& log, const Population& population,
                             Values scale) {
  AuditSettings settings{.confidence = options.method.confidence,
                         .policy = policy_of(options.method),
                         .references = find_references(population.groupings, options.references),
                         .seed = options.method.seed};
  if (population.task != Task::regression) return settings;
  const LabelUnit unit = label_unit(scale, population.row_weights.weight);
  settings.label_unit = unit.deviation;
  if (unit.wild_values > 0) {
    log.note(
        Message("wild_values",
                "{} of the values of {} {} so far from the rest that the tolerance is set without "
                "them. They still count in every figure; check them.",
                count_text(unit.wild_values),
                quote(options.roles.label.empty() ? options.roles.prediction + options.roles.score
                                                  : options.roles.label),
                unit.wild_values == 1 ? "lies" : "lie")
            .about_nobody());
  }
  return settings;
}

void check_score_direction(const Options& options, RunLog& log, const Audit& audit,
                           const Classes& classes) {
  const Measure* auc = audit.overall.find("auc");
  if (options.roles.score.empty() || auc == nullptr) return;
  const bool surely_reversed = auc->estimate(options.method.confidence).interval.high < 0.5;
  if (!surely_reversed) return;
  log.note(Message("reversed_scores",
                   "{} scores in {} go with {}, but are taken to mean {}. Check {@positive} and "
                   "{@lower-is-positive}.",
                   options.roles.lower_is_positive ? "Lower" : "Higher", quote(options.roles.score),
                   quote(classes[0].name), quote(classes[1].name))
               .about_nobody());
}

}  // namespace evenhand
