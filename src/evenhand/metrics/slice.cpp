#include "evenhand/metrics/slice.hpp"

#include <algorithm>

#include <limits>

#include "evenhand/base/kernels.hpp"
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

Population Population::take(const Rows& selected) const {
  Population taken{task, classes, selected.size(), evenhand::take(labels, selected),
                   row_weights.take(selected)};
  for (const Grouping& grouping : groupings) taken.groupings.push_back(grouping.take(selected));
  if (control) taken.control = control->take(selected);
  taken.expects_every_group = expects_every_group;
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

Slice Slicer::decision_slice(const Confusion& counts, std::string_view outcome) const {
  Slice slice{counts.in(kEveryone), counts};
  const auto add = [&](const Rate& rate) {
    slice.measures.push_back(rate_measure(rate, counts, outcome));
  };
  const bool labelled = !population_.labels.empty();
  if (labelled) add(kBaseRate);
  if (outcomes_.decisions.empty()) return slice;
  add(kSelectionRate);
  if (!labelled) return slice;
  for (const Rate& rate : {kAccuracy, kTpr, kFpr, kTnr, kFnr, kPpv, kNpv}) add(rate);
  slice.measures.push_back(balanced_accuracy(*slice.find("tpr"), *slice.find("tnr")));
  slice.measures.push_back(f1_measure(counts, outcome));
  return slice;
}

Slice Slicer::class_slice(const std::vector<Confusion>& tallies) const {
  Slice slice{tallies[0].in(kEveryone)};
  Confusion right_and_wrong;
  for (std::size_t each = 0; each < tallies.size(); ++each) {
    slice.classes.push_back(decision_slice(tallies[each], population_.classes[each].name));
    right_and_wrong.by_cell[kTp].add(tallies[each].by_cell[kTp]);
    right_and_wrong.by_cell[kFn].add(tallies[each].by_cell[kFn]);
  }
  if (slice.classes[0].find("accuracy") != nullptr)
    slice.measures.push_back(rate_measure(kAccuracy, right_and_wrong, ""));
  return slice;
}

std::vector<Slice> Slicer::class_slices(Codes codes, std::size_t count) const {
  std::vector<Slice> all;
  for (const auto& tallies : tally_classes(codes, count, population_.labels, outcomes_.decisions,
                                           population_.classes.size(), population_.row_weights)) {
    all.push_back(class_slice(tallies));
  }
  return all;
}

Slice Slicer::regression_slice(const RealTallies& tallies) const {
  const auto& [label, prediction, error, absolute, squared] = tallies;
  const bool labelled = !population_.labels.empty();
  const bool predicted = !outcomes_.decisions.empty();
  Slice slice{.amount = (labelled ? label : prediction).amount(), .tallies = tallies};
  if (labelled) slice.measures.push_back(mean_measure("mean_label", label));
  if (predicted) slice.measures.push_back(mean_measure("mean_prediction", prediction));
  if (!labelled || !predicted) return slice;
  slice.measures.push_back(mean_measure("mean_error", error));
  slice.measures.push_back(loss_measure("mae", absolute));
  slice.measures.push_back(root_of("rmse", loss_measure("", squared)));
  return slice;
}

Slice Slicer::regression_slice(Values labels, Values predictions,
                               const RowWeights& row_weights) const {
  RealTallies tallies;
  auto& [label, prediction, signed_error, absolute, squared] = tallies;
  label.add_all(labels, row_weights);
  prediction.add_all(predictions, row_weights);
  Buffer<double> errors(std::min(labels.size(), predictions.size()));
  for (std::size_t row = 0; row < errors.size(); ++row)
    errors[row] = predictions[row] - labels[row];
  signed_error.add_all(errors, row_weights);
  for (double& error : errors) error = std::abs(error);
  absolute.add_all(errors, row_weights);
  for (double& error : errors) error *= error;
  squared.add_all(errors, row_weights);
  return regression_slice(tallies);
}

std::vector<Slice> Slicer::regression_slices(Codes codes, std::size_t count) const {
  std::vector<Slice> all(count);
  const std::vector<Rows> members =
      codes.empty() ? std::vector<Rows>(1) : rows_by_code(all_rows(population_.rows), codes, count);
  parallel_for(
      count,
      [&](std::size_t code) {
        if (codes.empty()) {
          all[0] =
              regression_slice(population_.labels, outcomes_.decisions, population_.row_weights);
          return;
        }
        const Rows& rows = members[code];
        all[code] =
            regression_slice(take(population_.labels, rows), take(outcomes_.decisions, rows),
                             population_.row_weights.take(rows));
      },
      population_.rows > 20'000);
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
  slice.measures.push_back(tpr.defined() && tnr.defined()
                               ? rate_measure("auc", slice.roc.area, slice.roc.effective_size)
                               : Measure{"auc", kMissing, (tpr.defined() ? tnr : tpr).reason});
  if (!probabilities_) return;

  Buffer<double> losses(scores.size());
  MeanTally brier;
  for (std::size_t row = 0; row < scores.size(); ++row)
    losses[row] = (labels[row] - scores[row]) * (labels[row] - scores[row]);
  brier.add_all(losses, row_weights);
  slice.measures.push_back(loss_measure("brier", brier));
  MeanTally log_loss;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const double chance = labels[row] * scores[row] + (1 - labels[row]) * (1 - scores[row]);
    losses[row] = std::clamp(chance, kLeastChance, 1 - kLeastChance);
  }
  losses.resize(kernels::padded(scores.size()), 1.0);
  kernels::negative_log(losses.data(), losses.size());
  log_loss.add_all(Values(losses).first(scores.size()), row_weights);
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
    slice.calibration.push_back({static_cast<double>(bin) / kBins,
                                 positives.people + negatives.people,
                                 score_sum / (positives.weight + negatives.weight),
                                 rate_measure(kBaseRate, {{negatives, {}, positives, {}}}, "")});
    end = begin;
  }
}

std::vector<Slice> Slicer::slices(Codes codes, std::size_t count) const {
  const bool anything = !population_.labels.empty() || !outcomes_.decisions.empty();
  if (anything && population_.task == Task::multiclass) return class_slices(codes, count);
  if (anything && population_.task == Task::regression) return regression_slices(codes, count);
  std::vector<Slice> all;
  for (const Confusion& counts : tally_decisions(population_.rows, codes, count, population_.labels,
                                                 outcomes_.decisions, population_.row_weights)) {
    all.push_back(decision_slice(counts, anything ? population_.classes[1].name : ""));
  }
  if (ranked_.empty()) return all;
  const std::vector<Rows> parts = rows_by_code(ranked_, codes, count);
  parallel_for(
      count, [&](std::size_t code) { add_score_measures(parts[code], all[code]); },
      ranked_.size() > 20'000);
  return all;
}

}  // namespace evenhand
