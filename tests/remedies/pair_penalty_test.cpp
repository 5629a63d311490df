#include "evenhand/remedies/in/pair_penalty.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "support/designs.hpp"

namespace evenhand {
namespace {

using namespace testing_support;

double plain_double_loop(std::string_view kind, const PairedRows& rows, const Vector& scores,
                         int one, int other) {
  double pairs = 0;
  double squares = 0;
  double differences = 0;
  std::array<double, 2> pairs_by_label{};
  std::array<double, 2> differences_by_label{};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (std::size_t j = 0; j < scores.size(); ++j) {
      if (rows.groups[i] != one || rows.groups[j] != other) continue;
      const double apart = rows.labels[i] - rows.labels[j];
      const double weight = rows.weights[i] * rows.weights[j];
      const double near = weight * (rows.task == Task::regression ? std::exp(-apart * apart)
                                    : apart == 0                  ? 1
                                                                  : 0);
      pairs += weight;
      squares += near * std::pow(scores[i] - scores[j], 2);
      differences += near * (scores[i] - scores[j]);
      pairs_by_label[rows.labels[i] == 1 ? 1 : 0] += near;
      differences_by_label[rows.labels[i] == 1 ? 1 : 0] += near * (scores[i] - scores[j]);
    }
  }
  if (kind == "individual") return squares / pairs;
  if (kind == "group") return std::pow(differences / pairs, 2);
  return std::pow(differences_by_label[0] / pairs_by_label[0], 2) +
         std::pow(differences_by_label[1] / pairs_by_label[1], 2);
}

void expect_double_loop(std::string_view kind, Task task, bool separate, int seed) {
  Random random(seed, "penalty");
  const int group_count = 2 + seed % 4;
  const auto [design, rows] = random_design({{4, 2}, 3}, 130, random);
  const Buffer<std::int32_t> groups = random_codes(rows.size(), group_count, random);
  const Vector weights = random_vector(rows.size(), random, 0.05);
  const Vector coefficients =
      random_vector(design.columns() * (separate ? group_count : 1), random);
  Vector labels;
  Vector scores;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    labels.push_back(task == Task::regression ? 1.5 * random.normal() : random.below(2));
    scores.push_back(dot(
        rows[row], Values(coefficients).subspan(separate ? groups[row] * design.columns() : 0)));
  }
  if (task == Task::regression && seed % 2 == 0) {
    labels[0] = 1e9;  // a grid that reached this far would not fit in memory
    labels[1] = -40;
    labels[2] = -41;
  }

  const PairedRows paired{task,    design, labels,
                          weights, groups, static_cast<std::size_t>(group_count)};
  double expected = 0;
  for (int one = 0; one < group_count; ++one) {
    for (int other = 0; other < one; ++other) {
      expected +=
          plain_double_loop(kind, paired, scores, one, other) * 2 / group_count / (group_count - 1);
    }
  }
  const double found = dot(coefficients, pair_penalty(kind, paired, separate).times(coefficients));
  EXPECT_NEAR(found, expected, 1e-9 * expected + 1e-12)
      << kind << " seed " << seed << " separate " << separate;

  // As a function of the scores themselves, its gradient leads back to the coefficients' own.
  if (separate) return;
  const Design column = Design::of_column({scores.begin(), scores.end()});
  const Buffer<double> by_row =
      pair_penalty_times(kind, {task, column, labels, weights, groups, paired.group_count}, scores);
  const Vector by_coefficient = pair_penalty(kind, paired, false).times(coefficients);
  Vector chained(coefficients.size());
  for (std::size_t row = 0; row < rows.size(); ++row) add_scaled(chained, by_row[row], rows[row]);
  for (std::size_t at = 0; at < chained.size(); ++at)
    EXPECT_NEAR(chained[at], by_coefficient[at], 1e-9) << kind << " seed " << seed;
}

TEST(PairPenalty, EqualsThePlainDoubleLoop) {
  for (int seed = 0; seed < 8; ++seed) {
    for (const bool separate : {false, true}) {
      for (const char* kind : {"individual", "group", "hybrid"})
        expect_double_loop(kind, Task::binary, separate, seed);
      for (const char* kind : {"individual", "group"})
        expect_double_loop(kind, Task::regression, separate, seed);
    }
  }
}

}  // namespace
}  // namespace evenhand
