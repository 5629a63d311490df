// Take one leaf, and the features on the way to it. For feature k let z be the share of training
// rows that passes its forks, and o be 1 if the row does, or else 0. Shapley's weights are Beta
// integrals, so the leaf gives feature j
//     value · (o_j - z_j) · ∫ Π_{k ≠ j} (z_k (1 - t) + o_k t) dt,   t from 0 to 1.
// That is a polynomial, for which Gauss-Legendre quadrature is exact.

#include "evenhand/models/trees/shapley.hpp"

#include <boost/math/special_functions/legendre.hpp>

#include "evenhand/base/parallel.hpp"
#include "evenhand/models/trees/leaf_table.hpp"

namespace evenhand {

namespace {

struct QuadraturePoint {
  double place;
  double weight;
};

// On 0 to 1, and exact below the degree `count` · 2.
std::vector<QuadraturePoint> gauss_legendre(int count) {
  std::vector<QuadraturePoint> points;
  for (const double zero : boost::math::legendre_p_zeros<double>(count)) {
    const double slope = boost::math::legendre_p_prime(count, zero);
    const double weight = 1 / ((1 - zero * zero) * slope * slope);
    points.push_back({(1 + zero) / 2, weight});
    if (zero != 0) points.push_back({(1 - zero) / 2, weight});
  }
  return points;
}

const std::vector<QuadraturePoint>& points_for(std::size_t features) {
  static const auto kRules = [] {
    std::vector<std::vector<QuadraturePoint>> rules;
    for (int count = 1; count <= static_cast<int>(kMostLeaves) / 2; ++count)
      rules.push_back(gauss_legendre(count));
    return rules;
  }();
  return kRules[(features - 1) / 2];
}

// A feature on the way to a leaf, by its place among those that the tree asks about.
struct Passage {
  std::size_t asked;
  double share;
};

std::vector<Passage> way_to(std::size_t leaf, const Tree& tree, const LeafTable<1>& table) {
  const LeafSet own = LeafSet(1) << leaf;
  std::vector<Passage> way;
  for (std::size_t asked = 0; asked < table.asked().size(); ++asked) {
    std::optional<double> share;
    for (const auto& [question, left, right] : tree.forks) {
      if (question.feature != table.asked()[asked].feature || ((left | right) & own) == 0) continue;
      const LeafSet side = (left & own) != 0 ? left : right;
      share = share.value_or(1) * tree.share_of(side) / tree.share_of(left | right);
    }
    if (share) way.push_back({asked, *share});
  }
  return way;
}

// Bit k of `passed` is o_k.
void shares_of_leaf(double value, const std::vector<Passage>& way, std::uint32_t passed,
                    double* shares) {
  std::fill_n(shares, way.size(), 0.0);
  std::array<double, kMostLeaves> factors{};
  for (const auto& [place, weight] : points_for(way.size())) {
    double product = value * weight;
    for (std::size_t at = 0; at < way.size(); ++at) {
      factors[at] = way[at].share * (1 - place) + ((passed >> at) & 1U) * place;
      product *= factors[at];
    }
    for (std::size_t at = 0; at < way.size(); ++at)
      shares[at] += (((passed >> at) & 1U) - way[at].share) * product / factors[at];
  }
}

void add_tree(const Tree& tree, const BinnedRows& rows, std::size_t begin, std::size_t end,
              Matrix& values) {
  const LeafTable<1> table({&tree, 1}, rows.bins);
  for (std::size_t leaf = 0; leaf < tree.leaves.size() && !tree.forks.empty(); ++leaf) {
    const std::vector<Passage> way = way_to(leaf, tree, table);
    Buffer<std::uint32_t> passed(end - begin, 0);
    for (std::size_t at = 0; at < way.size(); ++at) {
      const auto& [feature, open] = table.asked()[way[at].asked];
      const Codes bins = Codes(rows.columns[feature]).subspan(begin);
      for (std::size_t i = 0; i < passed.size(); ++i)
        passed[i] |= ((open[bins[i]] >> leaf) & 1U) << at;
    }
    // Rows that pass the same forks get the same values, so those are worked out once if they can
    // be.
    const std::size_t patterns = std::size_t{1} << way.size();
    const bool tabulates = patterns <= passed.size();
    Vector shares(way.size() * (tabulates ? patterns : 1));
    for (std::size_t pattern = 0; tabulates && pattern < patterns; ++pattern)
      shares_of_leaf(tree.leaves[leaf].value, way, pattern, &shares[pattern * way.size()]);
    for (std::size_t i = 0; i < passed.size(); ++i) {
      if (!tabulates) shares_of_leaf(tree.leaves[leaf].value, way, passed[i], shares.data());
      const double* own = &shares[tabulates ? passed[i] * way.size() : 0];
      for (std::size_t at = 0; at < way.size(); ++at)
        values.column(begin + i)[table.asked()[way[at].asked].feature] += own[at];
    }
  }
}

}  // namespace

Matrix shapley_values(const Ensemble& ensemble, const FeatureTable& table) {
  constexpr std::size_t kRowsWorthAThread = 2048;
  const BinnedRows rows(table, bins_for_trees(ensemble.trees, *table.schema()));
  Matrix values(table.features().size(), rows.rows);
  Partition(rows.rows, kRowsWorthAThread).run([&](std::size_t, std::size_t begin, std::size_t end) {
    for (const Tree& tree : ensemble.trees) add_tree(tree, rows, begin, end, values);
  });
  return values;
}

}  // namespace evenhand
