#include "evenhand/models/held_out.hpp"

#include "evenhand/metrics/change.hpp"
#include "evenhand/models/linear/linear_scorer.hpp"

namespace evenhand {

std::optional<double> held_out_loss(const Model& model, Subset& rows) {
  const std::optional<RawScores> raw = model.scorer->raw_scores(rows.features_for(model));
  if (!raw) return std::nullopt;
  return raw_loss(model.task, *raw, rows);
}

double raw_loss(Task task, const RawScores& raw, const Subset& rows) {
  // It is the loss of a linear model with a slope of 1 on the raw score, and no intercept.
  MeanLoss loss(
      task, {Design::of_column(raw.values), labels_on_scale(raw, rows), rows.row_weights().weight});
  Vector gradient;
  return loss.evaluate(Vector{1, 0}, gradient);
}

double held_out_squared_error(const Model& model, Subset& rows) {
  const Population as_real{
      Task::regression, {}, rows.rows().size(), rows.labels(), rows.row_weights()};
  return mean_error(as_real, rows.score(model), {});
}

Buffer<double> labels_on_scale(const RawScores& raw, const Subset& rows) {
  return standardize(rows.labels(), {raw.label_mean, raw.label_deviation});
}

}  // namespace evenhand
