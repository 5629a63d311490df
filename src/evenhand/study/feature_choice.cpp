#include "evenhand/study/feature_choice.hpp"

#include <algorithm>
#include <utility>

#include "evenhand/analyses/column_kinds.hpp"
#include "evenhand/analyses/probe.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/reading.hpp"

namespace evenhand {

namespace {

constexpr double kCopyAccuracy = 0.98;
constexpr double kGiveawayAuc = 0.99;
constexpr double kGiveawayRSquared = 0.98;
constexpr double kStrongAuc = 0.9;
constexpr double kStrongRSquared = 0.8;

// One row of each person, taken at random.
Rows one_row_each(const Rows& rows, Codes persons) {
  if (persons.empty()) return rows;
  std::vector<char> taken(persons.size());
  Rows kept = take(rows, numpy_permutation(rows.size(), 0));
  std::erase_if(kept, [&](auto row) { return std::exchange(taken[persons[row]], 1) != 0; });
  std::ranges::sort(kept);
  return kept;
}

// The rows of at most `most` people. A row that stands for several may come several times.
Rows sample_people(const Rows& rows, Values counts, std::size_t most) {
  if (counts.empty()) return take(rows, spread_sample(rows.size(), most));
  const double people = total_weight(take(counts, rows), 0);
  const double step = std::max(1.0, people / most);
  Rows sample;
  double passed = 0;
  for (const auto row : rows) {
    passed += counts[row];
    while ((sample.size() + 0.5) * step < passed) sample.push_back(row);
  }
  return sample;
}

// What the training rows show of one column at a time. Thread-safe.
class FeatureJudge {
 public:
  FeatureJudge(const Job& job, const Population& everybody, const Rows& train)
      : group_blind_(job.options.group_blind),
        real_(everybody.task == Task::regression),
        train_(train),
        train_weights_(everybody.row_weights.take(train)),
        people_(one_row_each(train, everybody.persons)) {
    // Enough to find the people of a rare class, of whom a probe then takes a few.
    constexpr std::size_t kPool = 60'000;
    const Rows pool = sample_people(
        people_, everybody.persons.empty() ? Values(everybody.row_weights.people) : Values(),
        kPool);
    const std::size_t most = std::clamp<std::size_t>(people_.size() / 32, 2000, 16'000);
    sample_ = take(people_, spread_sample(people_.size(), most / 4));

    const Buffer<double> labels = take(everybody.labels, pool);
    label_ =
        real_ ? Probe::of_numbers(pool, labels, most)
              : Probe::of_classes(pool, Buffer<std::int32_t>(labels.begin(), labels.end()), most);
    for (const Grouping& grouping :
         std::span(everybody.groupings).first(job.roles().groups.size())) {
      Buffer<std::int32_t> codes = take(grouping.codes, pool);
      for (auto& code : codes) code = grouping.groups[code].unknown ? -1 : code;
      groups_.push_back(Probe::of_classes(pool, codes, most));
    }
  }

  std::optional<FeatureLeftOut::Reason> reason_against(const Input& input,
                                                       const Column& column) const {
    using enum FeatureLeftOut::Reason;
    if (holds_dates(column, sample_)) return date;
    if (holds_names(input, column, train_, train_weights_) ||
        holds_id_numbers(column, people_, sample_))
      return identifier;
    for (const Probe& group : groups_) {
      if (group.balanced_accuracy(column) >= kCopyAccuracy) return copy_of_group;
    }
    if (group_blind_ && names_protected_trait(column.name)) return protected_trait;
    return std::nullopt;
  }

  double strength(const Column& column) const {
    return real_ ? label_.r_squared(column) : label_.auc(column);
  }
  bool is_strong(double strength) const {
    return strength >= (real_ ? kStrongRSquared : kStrongAuc);
  }

  // Among few people an honest feature may be perfect by luck.
  bool gives_label_away(double strength) const {
    constexpr double kLeastPeople = 30;
    constexpr double kLeastOfRareClass = 10;
    if (real_) return strength >= kGiveawayRSquared && label_.size() >= kLeastPeople;
    const std::vector<double>& sizes = label_.class_sizes();
    return strength >= kGiveawayAuc && std::ranges::min(sizes) >= kLeastOfRareClass &&
           sizes[0] * sizes[1] >= kLeastPeople * kLeastPeople;
  }

 private:
  bool group_blind_;
  bool real_;
  const Rows& train_;
  RowWeights train_weights_;
  Rows people_;
  Rows sample_;
  Probe label_;
  std::vector<Probe> groups_;
};

[[noreturn]] void refuse_leaks(const Roles& roles, const std::vector<std::string>& leaks) {
  const auto each_with = [&](std::string_view option) {
    Message all = phrase("{} {}", OptionName{option}, quote(leaks[0]));
    for (const std::string& leak : std::span(leaks).subspan(1))
      all = phrase("{} {} {}", all, OptionName{option}, quote(leak));
    return all;
  };
  const bool one = leaks.size() == 1;
  throw InputError(
      "label_leak",
      "{} {} {} the label {} away, as a column does that is recorded after the outcome. A model "
      "that reads one looks perfect and fails on new people. To leave {} out, give {}. If {} known "
      "when the decision is made, {} {}.",
      one ? "Column" : "Columns", quote_all(leaks, leaks.size()),
      one ? "by itself gives" : "each give", quote(roles.label), one ? "it" : "them",
      each_with("ignore"), one ? "it is" : "they are",
      roles.features.empty() ? phrase("give {@feature} '*'") : phrase("add"), each_with("feature"));
}

}  // namespace

void refuse_no_features(const std::vector<FeatureLeftOut>& left_out) {
  std::vector<std::string> names;
  names.reserve(left_out.size());
  for (const FeatureLeftOut& each : left_out) names.push_back(each.column);
  throw InputError("no_features",
                   "No column is left to use as a feature. {}Name some with {@feature}, or give a "
                   "model's scores with {@score}.",
                   names.empty() ? Message()
                                 : phrase("Identifiers, dates and what tells a group are left out "
                                          "unless they are named: here {}. ",
                                          quote_all(names)));
}

FeatureChoice settle_features(const Job& job, RunLog& log, const std::vector<Input>& inputs,
                              const Cohort& cohort, const Population& everybody,
                              const Rows& train) {
  struct Found {
    bool named = false;
    std::optional<FeatureLeftOut::Reason> reason;
    double strength = kMissing;
  };
  const FeatureJudge judge(job, everybody, train);
  std::vector<Found> found(inputs.size());
  parallel_for(inputs.size(), [&](std::size_t at) {
    const Column& column = cohort.input(inputs[at].name);
    Found& own = found[at];
    own.named = job.supplied.keeps_every_feature || names_feature(job.roles(), column.name);
    if (!own.named) own.reason = judge.reason_against(inputs[at], column);
    if (!own.reason) own.strength = judge.strength(column);
  });

  FeatureChoice choice;
  std::vector<std::string> leaks;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const Column& column = cohort.input(inputs[at].name);
    const auto& [named, reason, strength] = found[at];
    if (reason) {
      choice.left_out.push_back({column.name, *reason});
      if (reason == FeatureLeftOut::Reason::identifier && !column.numeric) note_names(log, column);
      continue;
    }
    choice.used.push_back(column.name);
    note_odd_numbers(log, column, cohort.ids);
    if (judge.is_strong(strength)) choice.strong.push_back(column.name);
    if (!named && judge.gives_label_away(strength)) leaks.push_back(column.name);
  }
  if (!leaks.empty()) refuse_leaks(job.roles(), leaks);

  return choice;
}

}  // namespace evenhand
