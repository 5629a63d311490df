#include "evenhand/metrics/slice.hpp"

#include <algorithm>

#include <limits>
#include <set>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"

namespace evenhand {
namespace {

Measure mean_of_rates(std::string_view name, const Measure& first, const Measure& second) {
  if (!first.defined() || !second.defined())
    return {name, kMissing, (first.defined() ? second : first).reason};
  const double value = (first.value + second.value) / 2;
  const auto limits = [value, one = first.limits, other = second.limits](double tail,
                                                                         bool guarded) {
    const Interval added = other(tail, guarded);
    const Interval sum = difference(one(tail, guarded), {-added.value, -added.high, -added.low});
    return Interval{value, std::max(0.0, sum.low / 2), std::min(1.0, sum.high / 2)};
  };
  return {name, value, "", limits, std::min(first.people, second.people)};
}

RealTallies tally_errors(Values labels, Values predictions, const RowWeights& row_weights,
                         Codes persons) {
  const auto tally = [&](Values values) { return tally_mean(values, row_weights, persons); };
  RealTallies tallies{tally(labels), tally(predictions)};
  Buffer<double> errors(std::min(labels.size(), predictions.size()));
  for (std::size_t row = 0; row < errors.size(); ++row)
    errors[row] = predictions[row] - labels[row];
  tallies[2] = tally(errors);
  for (double& error : errors) error = std::abs(error);
  tallies[3] = tally(errors);
  for (double& error : errors) error *= error;
  tallies[4] = tally(errors);
  return tallies;
}

// The persons of some rows, numbered from 0, so that the work on them follows their own number.
Buffer<std::int32_t> persons_of(const Population& population, const Rows& rows) {
  Buffer<std::int32_t> persons = take(population.persons, rows);
  Buffer<std::int32_t> distinct = persons;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (std::int32_t& person : persons)
    person = std::ranges::lower_bound(distinct, person) - distinct.begin();
  return persons;
}

// F1 is 2J / (1 + J) for the rate J = tp / (tp + fp + fn), and takes its limits from J's.
Measure f1_measure(const Confusion& counts, std::string_view outcome, const PersonTally* persons) {
  Measure jaccard =
      rate_measure({"f1", cells(kTp), cells(kTp, kFp, kFn)}, counts, outcome, persons);
  if (!jaccard.defined()) return jaccard;
  const auto f1 = [](double rate) { return 2 * rate / (1 + rate); };
  return {"f1", f1(jaccard.value), "", [=, limits = jaccard.limits](double tail, bool guarded) {
            const Interval rate = limits(tail, guarded);
            return Interval{f1(rate.value), f1(rate.low), f1(rate.high)};
          }};
}

}  // namespace

bool are_probabilities(Values scores, bool negated) {
  const double least = negated ? -1 : 0;
  return std::ranges::all_of(
      scores, [least](double score) { return score >= least && score <= least + 1; });
}

Population Population::take(const Rows& selected) const {
  Population taken{task, classes, selected.size(), evenhand::take(labels, selected),
                   row_weights.take(selected)};
  for (const Grouping& grouping : groupings) taken.groupings.push_back(grouping.take(selected));
  if (control) taken.control = control->take(selected);
  taken.expects_every_group = expects_every_group;
  taken.persons = evenhand::take(persons, selected);
  return taken;
}

const Measure* Slice::find(std::string_view metric) const {
  const auto found = std::ranges::find(measures, metric, &Measure::name);
  return found == measures.end() ? nullptr : &*found;
}

Slicer::Slicer(const Population& population, const Outcomes& outcomes)
    : population_(population), outcomes_(outcomes) {
  if (population.task != Task::binary || population.labels.empty()) return;
  ranked_ = order_descending(outcomes.scores);
  probabilities_ = are_probabilities(outcomes.scores);
}

Slice Slicer::decision_slice(const Confusion& counts, std::string_view outcome,
                             const PersonTally* persons) const {
  Slice slice{counts.in(kEveryone), counts};
  if (persons != nullptr) {
    const double weight = slice.amount.weight;
    slice.persons = std::make_shared<const PersonTally>(*persons);
    slice.person_amount = {persons->persons_in(kEveryone), weight};
    if (weight > 0)
      slice.person_amount->squares =
          weight / persons->effective_persons(kEveryone, weight) * weight;
  }
  const auto add = [&](const Rate& rate) {
    slice.measures.push_back(rate_measure(rate, counts, outcome, persons));
  };
  const bool labelled = !population_.labels.empty();
  if (labelled) add(kBaseRate);
  if (outcomes_.decisions.empty()) return slice;
  add(kSelectionRate);
  if (!labelled) return slice;
  for (const Rate& rate : {kAccuracy, kTpr, kFpr, kTnr, kFnr, kPpv, kNpv}) add(rate);
  slice.measures.push_back(
      mean_of_rates("balanced_accuracy", *slice.find("tpr"), *slice.find("tnr")));
  slice.measures.push_back(mean_of_rates("average_odds", *slice.find("tpr"), *slice.find("fpr")));
  slice.measures.push_back(f1_measure(counts, outcome, persons));
  return slice;
}

Slice Slicer::class_slice(const std::vector<Confusion>& tallies,
                          const std::vector<PersonTally>& persons) const {
  Slice slice{tallies[0].in(kEveryone)};
  Confusion right_and_wrong;
  for (std::size_t each = 0; each < tallies.size(); ++each) {
    slice.classes.push_back(decision_slice(tallies[each], population_.classes[each].name,
                                           persons.empty() ? nullptr : &persons[each]));
    right_and_wrong.by_cell[kTp].add(tallies[each].by_cell[kTp]);
    right_and_wrong.by_cell[kFn].add(tallies[each].by_cell[kFn]);
  }
  slice.person_amount = slice.classes[0].person_amount;
  if (slice.classes[0].find("accuracy") == nullptr) return slice;
  Measure accuracy = rate_measure(kAccuracy, right_and_wrong, "");
  // The tallies of the classes cannot give its variance over persons, so each counts as one row.
  if (slice.person_amount && accuracy.defined())
    accuracy = rate_measure(kAccuracy.name, accuracy.value, slice.units().effective());
  accuracy.people = slice.people();
  slice.measures.push_back(std::move(accuracy));
  return slice;
}

std::vector<Slice> Slicer::class_slices(Codes codes, std::size_t count,
                                        const PersonCells* cells) const {
  const std::size_t classes = population_.classes.size();
  const Values labels = population_.labels;
  const RowWeights& row_weights = population_.row_weights;
  std::vector<std::vector<PersonTally>> persons(
      count, std::vector<PersonTally>(cells != nullptr ? classes : 0));
  if (cells != nullptr) {
    // One person at a time, or memory would grow with persons times classes.
    std::size_t cell = 0;
    for (const Rows& rows :
         rows_by_code(all_rows(population_.rows), cells->cell_of_row, cells->size())) {
      const auto own =
          tally_classes({}, 1, take(population_.labels, rows), take(outcomes_.decisions, rows),
                        classes, row_weights.take(rows));
      std::vector<PersonTally>& of_group = persons[cells->code_of_cell[cell++]];
      for (std::size_t each = 0; each < classes; ++each) of_group[each].add(own[0][each]);
    }
  }
  std::vector<Slice> all;
  for (const auto& tallies :
       tally_classes(codes, count, labels, outcomes_.decisions, classes, row_weights))
    all.push_back(class_slice(tallies, persons[all.size()]));
  return all;
}

Slice Slicer::regression_slice(const RealTallies& tallies, const RealTallies& everybody) const {
  const auto& [label, prediction, error, absolute, squared] = tallies;
  const bool labelled = !population_.labels.empty();
  const bool predicted = !outcomes_.decisions.empty();
  Slice slice{.amount = (labelled ? label : prediction).amount(), .tallies = tallies};
  if (labelled) slice.measures.push_back(mean_measure("mean_label", label));
  if (predicted) slice.measures.push_back(mean_measure("mean_prediction", prediction));
  if (!labelled || !predicted) return slice;
  slice.measures.push_back(mean_measure("mean_error", error));
  slice.measures.push_back(loss_measure("mae", absolute, &everybody[3]));
  slice.measures.push_back(root_of("rmse", loss_measure("", squared, &everybody[4])));
  return slice;
}

std::vector<Slice> Slicer::regression_slices(Codes codes, std::size_t count) const {
  const Population& people = population_;
  std::vector<RealTallies> tallies(count);
  if (codes.empty()) {
    tallies[0] =
        tally_errors(people.labels, outcomes_.decisions, people.row_weights, people.persons);
  } else {
    const std::vector<Rows> members = rows_by_code(all_rows(people.rows), codes, count);
    parallel_for(
        count,
        [&](std::size_t code) {
          const Rows& rows = members[code];
          tallies[code] = tally_errors(take(people.labels, rows), take(outcomes_.decisions, rows),
                                       people.row_weights.take(rows), persons_of(people, rows));
        },
        people.rows > 20'000);
  }
  RealTallies everybody;
  for (const RealTallies& own : tallies) {
    for (std::size_t at = 0; at < own.size(); ++at) everybody[at].merge(own[at].sums());
  }
  std::vector<Slice> all;
  for (const RealTallies& own : tallies) {
    all.push_back(regression_slice(own, everybody));
    if (!people.persons.empty()) all.back().person_amount = all.back().amount;
  }
  return all;
}

void Slicer::add_score_measures(const Rows& ranked, Slice& slice) const {
  constexpr std::size_t kBins = 10;
  constexpr double kLeastChance = std::numeric_limits<double>::epsilon();  // as in scikit-learn
  const Buffer<double> scores = take(outcomes_.scores, ranked);
  const Buffer<double> labels = take(population_.labels, ranked);
  const RowWeights row_weights = population_.row_weights.take(ranked);
  slice.roc = trace_roc(scores, labels, row_weights);
  const Measure tpr = rate_measure(kTpr, *slice.counts, population_.classes[1].name);
  const Measure tnr = rate_measure(kTnr, *slice.counts, population_.classes[1].name);
  const Buffer<std::int32_t> persons = persons_of(population_, ranked);
  Measure auc{"auc", kMissing, (tpr.defined() ? tnr : tpr).reason};
  if (tpr.defined() && tnr.defined()) {
    // A person's rows are taken to rank alike, and so to count as one.
    const double shrinkage = slice.units().effective() / slice.amount.effective();
    auc = rate_measure("auc", slice.roc.area, slice.roc.effective_size * shrinkage);
    auc.people = std::min(slice.people_in(kPositives), slice.people_in(kNegatives));
  }
  slice.measures.push_back(std::move(auc));
  if (!probabilities_) return;

  Buffer<double> losses(scores.size());

  for (std::size_t row = 0; row < scores.size(); ++row)
    losses[row] = (labels[row] - scores[row]) * (labels[row] - scores[row]);

  slice.measures.push_back(loss_measure("brier", tally_mean(losses, row_weights, persons)));

  for (std::size_t row = 0; row < scores.size(); ++row) {
    const double chance = labels[row] * scores[row] + (1 - labels[row]) * (1 - scores[row]);
    losses[row] = std::clamp(chance, kLeastChance, 1 - kLeastChance);
  }
  losses.resize(kernels::padded(scores.size()), 1.0);
  kernels::negative_log(losses.data(), losses.size());
  const MeanTally log_loss = tally_mean(Values(losses).first(scores.size()), row_weights, persons);
  slice.measures.push_back(loss_measure("log_loss", log_loss));

  // The scores fall, so each bin is a run of rows.
  const auto bin_of = [&](double score) {
    return std::min(kBins - 1, static_cast<std::size_t>(score * kBins));
  };
  for (std::size_t end = scores.size(); end > 0;) {
    const std::size_t bin = bin_of(scores[end - 1]);
    const std::size_t begin =
        std::ranges::lower_bound(scores, bin, std::greater(), bin_of) - scores.begin();
    Amount positives;
    Amount negatives;
    double score_sum = 0;
    for (std::size_t row = begin; row < end; ++row) {
      const Amount amount = Amount::of(row_weights, row);
      positives.add(amount, labels[row]);
      negatives.add(amount, 1 - labels[row]);
      score_sum += amount.weight * scores[row];
    }
    Measure observed = rate_measure(kBaseRate, {{negatives, {}, positives, {}}}, "");
    if (!persons.empty()) {
      const std::set<std::int32_t> distinct(persons.begin() + begin, persons.begin() + end);
      observed = rate_measure(observed.name, observed.value, distinct.size());
    }
    slice.calibration.push_back({static_cast<double>(bin) / kBins, observed.people,
                                 score_sum / (positives.weight + negatives.weight), observed});
    end = begin;
  }
}

std::vector<Slice> Slicer::decision_slices(Codes codes, std::size_t count,
                                           const PersonCells* cells) const {
  const auto tally_by = [&](Codes by, std::size_t size) {
    return tally_decisions(population_.rows, by, size, population_.labels, outcomes_.decisions,
                           population_.row_weights);
  };
  std::vector<PersonTally> persons(cells != nullptr ? count : 0);
  if (cells != nullptr) {
    const std::vector<Confusion> own = tally_by(cells->cell_of_row, cells->size());
    for (std::size_t cell = 0; cell < own.size(); ++cell)
      persons[cells->code_of_cell[cell]].add(own[cell]);
  }
  const std::string outcome = population_.classes.size() > 1 ? population_.classes[1].name : "";
  std::vector<Slice> all;
  for (const Confusion& counts : tally_by(codes, count))
    all.push_back(
        decision_slice(counts, outcome, cells != nullptr ? &persons[all.size()] : nullptr));
  return all;
}

std::vector<Slice> Slicer::slices(Codes codes, std::size_t count) const {
  const bool anything = !population_.labels.empty() || !outcomes_.decisions.empty();
  if (anything && population_.task == Task::regression) return regression_slices(codes, count);
  std::unique_ptr<PersonCells> cells;
  if (!population_.persons.empty())
    cells = std::make_unique<PersonCells>(population_.persons, codes);
  if (anything && population_.task == Task::multiclass)
    return class_slices(codes, count, cells.get());
  std::vector<Slice> all = decision_slices(codes, count, cells.get());
  if (ranked_.empty()) return all;
  const std::vector<Rows> parts = rows_by_code(ranked_, codes, count);
  parallel_for(
      count, [&](std::size_t code) { add_score_measures(parts[code], all[code]); },
      ranked_.size() > 20'000);
  return all;
}

}  // namespace evenhand
