#include "evenhand/models/linear/loss.hpp"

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

// A braced list would copy the rows.
std::vector<LossBlock> only(LossBlock block) {
  std::vector<LossBlock> blocks;
  blocks.push_back(std::move(block));
  return blocks;
}

}  // namespace

MeanLoss::MeanLoss(Task task, std::vector<LossBlock> blocks)
    : task_(task), blocks_(std::move(blocks)) {
  for (const LossBlock& block : blocks_) {
    total_weight_ += evenhand::total_weight(block.weights, block.design.rows());
    curvatures_.emplace_back(kernels::padded(block.design.rows()));
  }
}

MeanLoss::MeanLoss(Task task, LossBlock block) : MeanLoss(task, only(std::move(block))) {}

double MeanLoss::evaluate(Values coefficients, Vector& gradient) {
  const auto kernel = task_ == Task::regression ? squared_loss : kernels::log_loss;
  gradient.resize(size());
  double loss = 0;
  for (std::size_t at = 0; at < blocks_.size(); ++at) {
    const LossBlock& block = blocks_[at];
    const std::size_t columns = block.design.columns();
    const auto row_loss = [&](std::size_t begin, std::size_t length, const double* scores,
                              double* slopes) {
      Tile labels;
      Tile weights;
      return kernel(scores, padded_run(block.labels, block.design.rows(), begin, length, labels),
                    padded_run(block.weights, block.design.rows(), begin, length, weights), length,
                    slopes, curvatures_[at].data() + begin);
    };
    loss += block.design.sweep(coefficients.subspan(at * columns, columns), row_loss,
                               std::span(gradient).subspan(at * columns, columns));
  }
  for (double& slope : gradient) slope /= total_weight_;
  return loss / total_weight_;
}

Symmetric MeanLoss::hessian() const {
  Symmetric whole;
  for (std::size_t at = 0; at < blocks_.size(); ++at) {
    const Symmetric gram = blocks_[at].design.gram(curvatures_[at]);
    if (at == 0) whole = Symmetric(size(), gram.lead());
    whole.add(gram, 1 / total_weight_, at * gram.size());
  }
  return whole;
}

std::optional<Symmetric> MeanLoss::rough_hessian() const {
  // One exact Hessian solves a squared loss outright.
  if (blocks_.size() > 1 || task_ == Task::regression) return std::nullopt;
  const auto sum = blocks_[0].design.rough_gram(curvatures_[0]);
  if (!sum) return std::nullopt;
  Symmetric mean(size(), 0);
  mean.add(*sum, 1 / total_weight_);
  return mean;
}

Vector MeanLoss::intercepts_only() const {
  Vector coefficients;
  for (const LossBlock& block : blocks_) {
    const double mean = moments(block.labels, block.weights).mean;
    const double chance = std::clamp(mean, 1e-9, 1 - 1e-9);
    coefficients.resize(coefficients.size() + block.design.columns());
    coefficients.back() = task_ == Task::regression ? mean : std::log(chance / (1 - chance));
  }
  return coefficients;
}

}  // namespace evenhand
