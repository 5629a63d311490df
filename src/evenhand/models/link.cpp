#include "evenhand/models/link.hpp"

#include <algorithm>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {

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
  constexpr std::size_t kVectorsWorthAThread = 4096;
  const std::size_t count = logits.size();
  logits.resize(kernels::padded(count), 0.0);
  Partition(logits.size() / kernels::kLanes, kVectorsWorthAThread)
      .run([&](std::size_t, std::size_t begin, std::size_t end) {
        kernels::sigmoid(logits.data() + begin * kernels::kLanes, (end - begin) * kernels::kLanes);
      });
  logits.resize(count);
}

Buffer<double> scores_from_raw(Task task, Buffer<double> raw, const Moments& label) {
  if (task == Task::regression) {
    for (double& score : raw) score = label.mean + label.deviation * score;
  } else {
    to_probabilities(raw);
  }
  return raw;
}

double logit(double probability, double least) {
  const double chance = std::clamp(probability, least, 1 - least);
  return std::log(chance / (1 - chance));
}

}  // namespace evenhand
