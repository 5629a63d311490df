#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>

#include "evenhand/models/linear/newton.hpp"
#include "support/designs.hpp"

namespace evenhand {
namespace {

using namespace testing_support;

// Categories make the matrix singular, since each feature's columns add up to the intercept's.
TEST(Cholesky, SolvesConsistentSystemsEvenWhenSingular) {
  Random random(1, "test");
  for (const DesignLayout& layout : {DesignLayout{{}, 70}, DesignLayout{{45, 20}, 50},
                                     DesignLayout{{3}, 1}, DesignLayout{{90, 80}, 300}}) {
    const Symmetric matrix = random_design(layout, 1500, random).design.gram({});
    const Vector right = matrix.times(random_vector(matrix.size(), random));
    const Vector solution = Cholesky(matrix, Vector(matrix.size(), 1e-8)).solve(right);
    EXPECT_THAT(matrix.times(solution), testing::Pointwise(testing::DoubleNear(1e-8), right));
  }
}

TEST(Newton, EndsWhereThePlainGradientIsZeroOnEveryInstructionSet) {
  Random random(2, "test");
  const auto [design, rows] = random_design({{12, 3}, 6}, 901, random);
  const Vector truth = random_vector(design.columns(), random);
  const Vector weights = random_vector(rows.size(), random, 0.1);
  Buffer<double> labels;
  for (const Vector& row : rows) labels.push_back(3 * dot(row, truth) > random.normal() ? 1 : 0);
  Vector ridge(design.columns(), 1.0);
  ridge.back() = 0;

  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const MeanLoss objective(Task::binary, {{design, labels, {weights.begin(), weights.end()}}});
    const Solution found = Newton(objective, ridge, nullptr, {}).solve(0.5, 0);
    Vector gradient(design.columns());
    double loss = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double logit = dot(rows[row], found.coefficients);
      add_scaled(gradient, weights[row] * (1 / (1 + std::exp(-logit)) - labels[row]), rows[row]);
      loss += weights[row] * (std::log1p(std::exp(logit)) - labels[row] * logit);
    }
    for (std::size_t j = 0; j < gradient.size(); ++j)
      EXPECT_NEAR(gradient[j], -0.5 * ridge[j] * found.coefficients[j], 1e-7);
    EXPECT_NEAR(found.summary.loss, loss / objective.total_weight(), 1e-13);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Newton, ReachesTheOptimumFromHessiansOfASampleOfRows) {
  Random random(3, "test");
  const auto [design, rows] = random_design({{}, 25}, 40000, random);
  ASSERT_TRUE(design.rough_gram({}).has_value());
  const Vector truth = random_vector(design.columns(), random);
  Buffer<double> labels;
  for (const Vector& row : rows) labels.push_back(dot(row, truth) > random.normal() ? 1 : 0);
  const Vector found =
      Newton(MeanLoss(Task::binary, {{design, labels}}), Vector(25, 1.0), nullptr, {})
          .solve(1, 0)
          .coefficients;
  Vector gradient = found;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    add_scaled(gradient, 1 / (1 + std::exp(-dot(rows[row], found))) - labels[row], rows[row]);
  }
  EXPECT_THAT(gradient, testing::Each(testing::DoubleNear(0, 1e-5)));
}

}  // namespace
}  // namespace evenhand
