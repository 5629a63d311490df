#include "evenhand/models/loss.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "evenhand/base/kernels.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

using Tile = std::array<double, Design::kTileRows>;

// `length` entries from `begin`, of which those past the last row are 0; 1 if there are no values.
const double* padded_run(Values values, std::size_t rows, std::size_t begin, std::size_t length,
                         Tile& spare) {
  const std::size_t count = std::min(length, rows - begin);
  if (!values.empty() && count == length) return values.data() + begin;
  if (values.empty()) {
    std::fill_n(spare.begin(), count, 1.0);
  } else {
    std::copy_n(values.begin() + begin, count, spare.begin());
  }
  std::fill(spare.begin() + count, spare.begin() + length, 0.0);
  return spare.data();
}

double squared_loss(const double* scores, const double* labels, const double* weights,
                    std::size_t length, double* slopes, double* curvatures) {
  double loss = 0;
#pragma omp simd reduction(+ : loss)
  for (std::size_t i = 0; i < length; ++i) {
    const double error = scores[i] - labels[i];
    loss += weights[i] * error * error;
    slopes[i] = 2 * weights[i] * error;
    curvatures[i] = 2 * weights[i];
  }
  return loss;
}

}  // namespace

MeanLoss::MeanLoss(Task task, std::vector<Part> parts) : task_(task), parts_(std::move(parts)) {
  for (const Part& part : parts_) {
    total_weight_ += evenhand::total_weight(part.weights, part.design.rows());
    curvatures_.emplace_back(kernels::padded(part.design.rows()));
  }
}

double MeanLoss::evaluate(Values coefficients, Vector& gradient) {
  const auto kernel = task_ == Task::regression ? squared_loss : kernels::log_loss;
  gradient.resize(size());
  double loss = 0;
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    const Part& part = parts_[at];
    const std::size_t columns = part.design.columns();
    const auto row_loss = [&](std::size_t begin, std::size_t length, const double* scores,
                              double* slopes) {
      Tile labels;
      Tile weights;
      return kernel(scores, padded_run(part.labels, part.design.rows(), begin, length, labels),
                    padded_run(part.weights, part.design.rows(), begin, length, weights), length,
                    slopes, curvatures_[at].data() + begin);
    };
    loss += part.design.sweep(coefficients.subspan(at * columns, columns), row_loss,
                              std::span(gradient).subspan(at * columns, columns));
  }
  for (double& slope : gradient) slope /= total_weight_;
  return loss / total_weight_;
}

Symmetric MeanLoss::hessian() const {
  Symmetric whole;
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    const Symmetric block = parts_[at].design.gram(curvatures_[at]);
    if (at == 0) whole = Symmetric(size(), block.lead());
    whole.add(block, 1 / total_weight_, at * block.size());
  }
  return whole;
}

std::optional<Symmetric> MeanLoss::rough_hessian() const {
  // One exact Hessian solves a squared loss outright.
  if (parts_.size() > 1 || task_ == Task::regression) return std::nullopt;
  const auto sum = parts_[0].design.rough_gram(curvatures_[0]);
  if (!sum) return std::nullopt;
  Symmetric mean(size(), 0);
  mean.add(*sum, 1 / total_weight_);
  return mean;
}

Vector MeanLoss::intercepts_only() const {
  Vector coefficients;
  for (const Part& part : parts_) {
    const double mean = moments(part.labels, part.weights).mean;
    const double chance = std::clamp(mean, 1e-9, 1 - 1e-9);
    coefficients.resize(coefficients.size() + part.design.columns());
    coefficients.back() = task_ == Task::regression ? mean : std::log(chance / (1 - chance));
  }
  return coefficients;
}

}  // namespace evenhand
