#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "support/designs.hpp"

namespace evenhand {
namespace {

using namespace testing_support;

void expect_dense_results(const Design& design, const std::vector<Vector>& rows, Random& random) {
  const std::size_t size = design.columns();
  const Vector coefficients = random_vector(size, random);
  const Vector other = random_vector(size, random);
  const Vector weights = random_vector(rows.size(), random, 0.1);
  const Buffer<std::int32_t> cells = random_codes(rows.size(), 3, random);

  Vector scores;
  Vector gradient(size);
  Vector gram_times_other(size);
  Matrix sums(size, 3);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    scores.push_back(dot(rows[row], coefficients));
    add_scaled(gradient, weights[row] * scores.back(), rows[row]);
    add_scaled(gram_times_other, weights[row] * dot(rows[row], other), rows[row]);
    add_scaled(sums.column(cells[row]), weights[row], rows[row]);
  }
  const auto near = [](const Vector& expected) {
    return testing::Pointwise(testing::DoubleNear(1e-9), expected);
  };
  EXPECT_THAT(design.times(coefficients), near(scores));
  EXPECT_THAT(design.gram(weights).times(other), near(gram_times_other));
  EXPECT_THAT(design.cell_sums(cells, 3, weights).entries(), near(sums.entries()));
  Vector swept(size);
  design.sweep(
      coefficients,
      [&](std::size_t begin, std::size_t length, const double* found, double* slopes) {
        for (std::size_t i = 0; i < length; ++i)
          slopes[i] = begin + i < rows.size() ? weights[begin + i] * found[i] : 0;
        return 0.0;
      },
      swept);
  EXPECT_THAT(swept, near(gradient));
}

TEST(Design, EqualsTheDenseMatrixOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    Random random(1, "test");
    for (const DesignLayout& layout :
         {DesignLayout{{}, 1}, DesignLayout{{}, 14}, DesignLayout{{9, 4, 2}, 3}}) {
      for (const std::size_t count : {5, 256, 777}) {
        const auto [design, rows] = random_design(layout, count, random);
        expect_dense_results(design, rows, random);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Design, AShiftAndASelectionEqualTheDenseMatrixToo) {
  Random random(2, "test");
  auto [design, rows] = random_design({{6, 3}, 4}, 18000, random);
  const Buffer<std::int32_t> groups = random_codes(rows.size(), 4, random);
  auto shift = std::make_shared<Matrix>(design.columns(), 4);
  shift->entries() = random_vector(shift->entries().size(), random);
  std::vector<Vector> even;
  for (std::size_t row = 0; row < rows.size(); row += 2)
    add_scaled(even.emplace_back(rows[row]), -1, shift->column(groups[row]));
  const Rows selected = rows_where(rows.size(), [](auto row) { return row % 2 == 0; });
  expect_dense_results(design.with_groups(groups).shifted(shift).take(selected), even, random);
}

}  // namespace
}  // namespace evenhand
