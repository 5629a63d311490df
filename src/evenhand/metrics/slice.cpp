#include "evenhand/metrics/slice.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"

namespace evenhand {
namespace {

Measure balanced_accuracy(const Measure& tpr, const Measure& tnr) {
  constexpr std::string_view kName = "balanced_accuracy";
  if (!tpr.defined() || !tnr.defined())
    return {kName, kMissing, (tpr.defined() ? tnr : tpr).reason};
  const double value = (tpr.value + tnr.value) / 2;
  return {kName, value, "", [=, one = tpr.limits, other = tnr.limits](double tail, bool guarded) {
            const Interval added = other(tail, guarded);
            const Interval sum =
                difference(one(tail, guarded), {-added.value, -added.high, -added.low});
            return Interval{value, std::max(0.0, sum.low / 2), std::min(1.0, sum.high / 2)};
          }};
}

// F1 is 2J / (1 + J) for the rate J = tp / (tp + fp + fn), and takes its limits from J's.
Measure f1_measure(const Confusion& counts, std::string_view outcome) {
  Measure jaccard = rate_measure({"f1", cells(kTp), cells(kTp, kFp, kFn)}, counts, outcome);
  if (!jaccard.defined()) return jaccard;
  const auto f1 = [](double rate) { return 2 * rate / (1 + rate); };
  return {"f1", f1(jaccard.value), "", [=, limits = jaccard.limits](double tail, bool guarded) {
            const Interval rate = limits(tail, guarded);
            return Interval{f1(rate.value), f1(rate.low), f1(rate.high)};
          }};
}

}  // namespace

bool are_probabilities(Values scores) {
  return std::ranges::all_of(scores, [](double score) { return score >= 0 && score <= 1; });
}

Subjects Subjects::take(const Rows& selected) const {
  Subjects taken{task, classes, selected.size(), evenhand::take(labels, selected),
                 mass.take(selected)};
  for (const Grouping& grouping : groupings) taken.groupings.push_back(grouping.take(selected));
  if (control) taken.control = control->take(selected);
  return taken;
}

const Measure* Slice::find(std::string_view metric) const {
  const auto found = std::ranges::find(measures, metric, &Measure::name);
  return found == measures.end() ? nullptr : &*found;
}

Slicer::Slicer(const Subjects& subjects, const Outcomes& outcomes)
    : subjects_(subjects), outcomes_(outcomes) {
  if (subjects.task != Task::binary || subjects.labels.empty()) return;
  ranked_ = order_descending(outcomes.scores);
  probabilities_ = are_probabilities(outcomes.scores);
}

Slice Slicer::decision_slice(const Confusion& counts, std::string_view outcome) const {
  Slice slice{counts.in(kEveryone), counts};
  const auto add = [&](const Rate& rate) {
    slice.measures.push_back(rate_measure(rate, counts, outcome));
  };
  const bool labelled = !subjects_.labels.empty();
  if (labelled) add(kBaseRate);
  if (outcomes_.decisions.empty()) return slice;
  add(kSelectionRate);
  if (!labelled) return slice;
  for (const Rate& rate : {kAccuracy, kTpr, kFpr, kTnr, kFnr, kPpv, kNpv}) add(rate);
  slice.measures.push_back(balanced_accuracy(*slice.find("tpr"), *slice.find("tnr")));
  slice.measures.push_back(f1_measure(counts, outcome));
  return slice;
}

std::vector<Slice> Slicer::class_slices(Codes codes, std::size_t count) const {
  const Classes& classes = subjects_.classes;
  std::vector<Slice> all;
  for (const auto& tallies : tally_classes(codes, count, subjects_.labels, outcomes_.decisions,
                                           classes.size(), subjects_.mass)) {
    Slice& slice = all.emplace_back(Slice{tallies[0].in(kEveryone)});
    Confusion right_and_wrong;
    for (std::size_t each = 0; each < classes.size(); ++each) {
      slice.classes.push_back(decision_slice(tallies[each], classes[each].name));
      right_and_wrong.by_cell[kTp].add(tallies[each].by_cell[kTp]);
      right_and_wrong.by_cell[kFn].add(tallies[each].by_cell[kFn]);
    }
    if (slice.classes[0].find("accuracy") != nullptr) {
      slice.measures.push_back(rate_measure(kAccuracy, right_and_wrong, ""));
    }
  }
  return all;
}

std::vector<Slice> Slicer::regression_slices(Codes codes, std::size_t count) const {
  struct Tallies {
    MeanTally label, prediction, error, absolute, squared;
  };
  const Values labels = subjects_.labels;
  const Values predictions = outcomes_.decisions;
  std::vector<Tallies> tallies(count);
  for (std::size_t row = 0; row < subjects_.rows; ++row) {
    const Amount amount = Amount::of(subjects_.mass, row);
    Tallies& tally = tallies[codes.empty() ? 0 : codes[row]];
    if (!labels.empty()) tally.label.add(labels[row], amount);
    if (!predictions.empty()) tally.prediction.add(predictions[row], amount);
    if (labels.empty() || predictions.empty()) continue;
    const double error = predictions[row] - labels[row];
    tally.error.add(error, amount);
    tally.absolute.add(std::abs(error), amount);
    tally.squared.add(error * error, amount);
  }
  std::vector<Slice> all;
  for (const Tallies& tally : tallies) {
    Slice& slice =
        all.emplace_back(Slice{(labels.empty() ? tally.prediction : tally.label).amount()});
    if (!labels.empty()) slice.measures.push_back(mean_measure("mean_label", tally.label));
    if (!predictions.empty())
      slice.measures.push_back(mean_measure("mean_prediction", tally.prediction));
    if (labels.empty() || predictions.empty()) continue;
    slice.measures.push_back(mean_measure("mean_error", tally.error));
    slice.measures.push_back(loss_measure("mae", tally.absolute));
    slice.measures.push_back(root_of("rmse", loss_measure("", tally.squared)));
  }
  return all;
}

void Slicer::add_score_measures(const Rows& ranked, Slice& slice) const {
  constexpr std::size_t kBins = 10;
  constexpr double kLeastChance = std::numeric_limits<double>::epsilon();  // as in scikit-learn
  const Buffer<double> scores = take(outcomes_.scores, ranked);
  const Buffer<double> labels = take(subjects_.labels, ranked);
  const Mass mass = subjects_.mass.take(ranked);
  slice.roc = trace_roc(scores, labels, mass);
  const Measure tpr = rate_measure(kTpr, *slice.counts, subjects_.classes[1].name);
  const Measure tnr = rate_measure(kTnr, *slice.counts, subjects_.classes[1].name);
  slice.measures.push_back(tpr.defined() && tnr.defined()
                               ? rate_measure("auc", slice.roc.area, slice.roc.effective_size)
                               : Measure{"auc", kMissing, (tpr.defined() ? tnr : tpr).reason});
  if (!probabilities_) return;

  MeanTally brier;
  MeanTally log_loss;
  std::array<Confusion, kBins> outcomes;
  std::array<double, kBins> score_sums{};
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const Amount amount = Amount::of(mass, row);
    const double miss = std::abs(labels[row] - scores[row]);
    const double chance = labels[row] == 1 ? scores[row] : 1 - scores[row];
    brier.add(miss * miss, amount);
    log_loss.add(-std::log(std::clamp(chance, kLeastChance, 1 - kLeastChance)), amount);
    const std::size_t bin = std::min(kBins - 1, static_cast<std::size_t>(scores[row] * kBins));
    outcomes[bin].by_cell[2 * static_cast<int>(labels[row])].add(amount);
    score_sums[bin] += amount.weight * scores[row];
  }
  slice.measures.push_back(loss_measure("brier", brier));
  slice.measures.push_back(loss_measure("log_loss", log_loss));
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const Amount amount = outcomes[bin].in(kEveryone);
    if (amount.weight == 0) continue;
    slice.calibration.push_back({static_cast<double>(bin) / kBins, amount.people,
                                 score_sums[bin] / amount.weight,
                                 rate_measure(kBaseRate, outcomes[bin], "")});
  }
}

std::vector<Slice> Slicer::slices(Codes codes, std::size_t count) const {
  const bool anything = !subjects_.labels.empty() || !outcomes_.decisions.empty();
  if (anything && subjects_.task == Task::multiclass) return class_slices(codes, count);
  if (anything && subjects_.task == Task::regression) return regression_slices(codes, count);
  std::vector<Slice> all;
  for (const Confusion& counts : tally_decisions(subjects_.rows, codes, count, subjects_.labels,
                                                 outcomes_.decisions, subjects_.mass)) {
    all.push_back(decision_slice(counts, anything ? subjects_.classes[1].name : ""));
  }
  if (ranked_.empty()) return all;
  const std::vector<Rows> parts = rows_by_code(ranked_, codes, count);
  parallel_for(
      count, [&](std::size_t code) { add_score_measures(parts[code], all[code]); },
      ranked_.size() > 20'000);
  return all;
}

}  // namespace evenhand
