#include <ClpSimplex.hpp>
#include <algorithm>

#include "evenhand/remedies/post/threshold_problem.hpp"

namespace evenhand {

// The variables are each group's share at each corner, and where each rate's window starts.
// A group's rows say that its shares add up to 1, that each rate is inside its window, and that
// the floor holds. The last row is the capacity.
std::optional<std::vector<std::vector<Cut>>> mix_thresholds(const ThresholdProblem& problem,
                                                            double bound) {
  const std::vector<Rate>& rates = problem.criterion->rates;
  const auto groups = static_cast<int>(problem.curves.size());
  const auto rate_count = static_cast<int>(rates.size());
  const int group_rows = rate_count + 2;
  double total = 0;
  for (const ScoreCurve* curve : problem.curves) total += curve->selected(curve->last());

  std::vector<double> least;
  std::vector<double> most;
  for (int group = 0; group < groups; ++group) {
    least.push_back(1);
    most.push_back(1);
    least.insert(least.end(), rate_count, 0);
    most.insert(most.end(), rate_count, bound);
    least.push_back(problem.floor);
    most.push_back(COIN_DBL_MAX);
  }
  least.push_back(problem.room ? *problem.room / total : 0);
  most.push_back(problem.room ? least.back() : COIN_DBL_MAX);

  std::vector<CoinBigIndex> starts = {0};
  std::vector<int> rows;
  std::vector<double> entries;
  std::vector<double> costs;
  std::vector<Rows> corners;
  for (int group = 0; group < groups; ++group) {
    const ScoreCurve& curve = *problem.curves[group];
    Rows& both = corners.emplace_back(curve.hull(true));
    append(both, curve.hull(false));
    std::ranges::sort(both);
    both.erase(std::ranges::unique(both).begin(), both.end());
    for (const auto at : both) {
      for (int row = 0; row < group_rows; ++row) rows.push_back(group * group_rows + row);
      rows.push_back(groups * group_rows);
      entries.push_back(1);
      for (const Rate& rate : rates) entries.push_back(curve.rate(at, rate));
      entries.push_back(curve.rate(at, problem.criterion->benefit(0)));
      entries.push_back(curve.selected(at) / total);
      costs.push_back(curve.cost(at, problem.costs) / total);
      starts.push_back(static_cast<CoinBigIndex>(rows.size()));
    }
  }
  for (int rate = 0; rate < rate_count; ++rate) {
    for (int group = 0; group < groups; ++group) rows.push_back(group * group_rows + 1 + rate);
    entries.resize(rows.size(), -1);
    costs.push_back(0);
    starts.push_back(static_cast<CoinBigIndex>(rows.size()));
  }

  ClpSimplex program;
  program.setLogLevel(0);
  program.loadProblem(static_cast<int>(costs.size()), static_cast<int>(least.size()), starts.data(),
                      rows.data(), entries.data(), nullptr, nullptr, costs.data(), least.data(),
                      most.data());
  program.scaling(0);
  program.setPrimalTolerance(1e-11);
  program.setDualTolerance(1e-11);
  program.setPerturbation(102);  // none, so that the answer is a true corner
  program.dual();
  program.primal();  // takes the solution afresh from its basis
  if (!program.isProvenOptimal()) return std::nullopt;

  const double* share = program.primalColumnSolution();
  std::vector<std::vector<Cut>> mixtures(groups);
  for (int group = 0; group < groups; ++group) {
    double sum = 0;
    for (const auto at : corners[group]) {
      if (*share > 1e-14) {
        mixtures[group].push_back(
            {problem.curves[group]->threshold(at, problem.room.has_value()), *share});
        sum += *share;
      }
      ++share;
    }
    for (Cut& cut : mixtures[group]) cut.share /= sum;
  }
  return mixtures;
}

}  // namespace evenhand
