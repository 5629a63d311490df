#include "evenhand/models/linear.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {

Buffer<double> LinearScorer::linear(const Design& design) const {
  if (blocks.size() == 1) return design.times(blocks[0]);
  Buffer<double> scores(design.rows());
  const std::vector<Rows> parts =
      rows_by_code(all_rows(design.rows()), design.groups(), blocks.size());
  for (std::size_t group = 0; group < parts.size(); ++group) {
    const Buffer<double> part = design.take(parts[group]).times(blocks[group]);
    for (std::size_t i = 0; i < part.size(); ++i) scores[parts[group][i]] = part[i];
  }
  return scores;
}

Buffer<double> LinearScorer::score(const Design& design) const {
  Buffer<double> scores = linear(design);
  if (task == Task::regression) {
    for (double& score : scores) score = label.mean + label.deviation * score;
  } else {
    to_probabilities(scores);
  }
  return scores;
}

Moments label_scale(Task task, Values labels, Values weights) {
  if (task != Task::regression) return {0, 1};
  const Moments scale = moments(labels, weights);
  return {scale.mean, scale.deviation > 0 ? scale.deviation : 1};
}

Buffer<double> standardize(Values labels, const Moments& scale) {
  Buffer<double> scaled(labels.begin(), labels.end());
  if (scale.mean == 0 && scale.deviation == 1) return scaled;
  for (double& label : scaled) label = (label - scale.mean) / scale.deviation;
  return scaled;
}

void to_probabilities(Buffer<double>& logits) {
  const std::size_t count = logits.size();
  logits.resize(kernels::padded(count), 0.0);
  Blocks(logits.size() / kernels::kLanes, 4096)
      .run([&](std::size_t, std::size_t begin, std::size_t end) {
        kernels::sigmoid(logits.data() + begin * kernels::kLanes, (end - begin) * kernels::kLanes);
      });
  logits.resize(count);
}

double logit(double probability) {
  const double chance = std::clamp(probability, 1e-15, 1 - 1e-15);
  return std::log(chance / (1 - chance));
}

std::shared_ptr<const Scorer> LinearLearner::fit(const Lesson& lesson) const {
  auto scorer = std::make_shared<LinearScorer>();
  scorer->task = lesson.task;
  scorer->label = label_scale(lesson.task, lesson.labels, lesson.weights);
  std::vector<Part> parts;
  parts.push_back({lesson.design,
                   standardize(lesson.labels, scorer->label),
                   {lesson.weights.begin(), lesson.weights.end()}});
  const auto* near = dynamic_cast<const LinearScorer*>(lesson.near);
  Solution solution = Newton(MeanLoss(lesson.task, std::move(parts)), ridge_, nullptr,
                             near != nullptr ? near->blocks[0] : Vector())
                          .solve(l2_, 0);
  scorer->blocks = {std::move(solution.coefficients)};
  scorer->summary = solution.summary;
  return scorer;
}

}  // namespace evenhand
