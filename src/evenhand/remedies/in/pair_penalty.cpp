// Every penalty rests on writing the pair weight as a sum over nodes z of products,
//     d(a, b) = Σ φ_z(a)·φ_z(b),
// after which a sum over pairs is a sum over nodes of products of sums over rows.
// For binary labels the nodes are the two labels, and φ is 1 at the row's own. For real labels
// they are a grid of step h, and φ_z(y) = sqrt(2h/√π)·exp(-2(y - z)²) gives exp(-(a - b)²).

#include "evenhand/remedies/in/pair_penalty.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"

namespace evenhand {
namespace {

constexpr double kGridStep = 0.3;
// Nodes to each side of a label: 4 / kGridStep, past which φ is below 1e-13.
constexpr int kGridReach = 14;
constexpr std::size_t kWindow = 2 * kGridReach;

class Nodes {
 public:
  Nodes(Task task, Values labels) : labels_(labels), real_(task == Task::regression) {
    if (!real_) return;
    // Only nodes near some label are numbered, so an outlier adds one window and not a long grid.
    std::set<double> occupied;
    std::array<double, 256> recent;
    recent.fill(kMissing);
    for (const double label : labels) {
      const double cell = cell_of(label);
      double& seen = recent[static_cast<std::int64_t>(std::clamp(cell, -1e18, 1e18)) & 255];
      if (seen != cell) occupied.insert(seen = cell);
    }
    std::size_t first = 0;
    for (const double cell : occupied) {
      if (!cells_.empty())
        first += static_cast<std::size_t>(std::min<double>(kWindow, cell - cells_.back()));
      cells_.push_back(cell);
      first_nodes_.push_back(first);
    }
  }

  std::size_t count() const { return real_ ? first_nodes_.back() + kWindow : 2; }
  std::size_t width() const { return real_ ? kWindow : 1; }

  /// Writes `scale` times the row's φ at `width()` nodes in a run, and returns the first of them.
  std::size_t spread(std::size_t row, double scale, double* values) const {
    const double label = labels_[row];
    if (!real_) {
      values[0] = scale;
      return static_cast<std::size_t>(label);
    }
    // exp(-2(u - h)²) = exp(-2u²)·exp(4uh - 2h²), and that factor itself falls geometrically.
    const double cell = cell_of(label);
    const double distance = (label / kGridStep - cell + (kGridReach - 1)) * kGridStep;
    const double height = std::sqrt(2 * kGridStep * std::numbers::inv_sqrtpi);
    const double decay = std::exp(-4 * kGridStep * kGridStep);
    double value = scale * height * std::exp(-2 * distance * distance);
    double factor = std::exp(4 * distance * kGridStep - 2 * kGridStep * kGridStep);
    for (std::size_t node = 0; node < kWindow; ++node) {
      values[node] = value;
      value *= factor;
      factor *= decay;
    }
    return first_nodes_[count_up_to(cells_, cell) - 1];
  }

 private:
  static double cell_of(double label) { return std::floor(label / kGridStep); }

  Values labels_;
  bool real_;
  std::vector<double> cells_;
  std::vector<std::size_t> first_nodes_;
};

class PenaltyBuilder {
 public:
  PenaltyBuilder(const PairedRows& rows, bool separate)
      : rows_(rows),
        separate_(separate),
        nodes_(rows.task, rows.labels),
        columns_(rows.design.columns()),
        matrix_(columns_ * (separate ? rows.group_count : 1), 0),
        sizes_(rows.group_count) {
    for (std::size_t row = 0; row < rows.labels.size(); ++row)
      sizes_[rows.groups[row]] += or_one(rows.weights, row);
    present_ = rows_where(rows.group_count, [&](auto group) { return sizes_[group] > 0; });
    means_ = rows.design.spread_sums(
        rows.group_count * nodes_.count(), nodes_.width(), [&](std::size_t row, double* values) {
          return rows.groups[row] * nodes_.count() + nodes_.spread(row, share_of(row), values);
        });
  }

  // Σ d·(s_i - s_j)² expands into squares, which weight each row alone, less twice the products.
  void add_individual() {
    const Buffer<double> weights = row_sums(others_means(columns_ - 1));
    if (separate_) {
      const std::vector<Rows> members =
          rows_by_code(all_rows(weights.size()), rows_.groups, rows_.group_count);
      for (const auto group : present_) {
        matrix_.add(rows_.design.take(members[group]).gram(take(weights, members[group])), scale(),
                    group * columns_);
      }
    } else {
      matrix_.add(rows_.design.gram(weights), scale());
    }

    // The products between different groups are those of the total less each group's own.
    Matrix total(matrix_.size(), nodes_.count());
    for (const auto group : present_) {
      Matrix own(matrix_.size(), nodes_.count());
      for (std::size_t node = 0; node < nodes_.count(); ++node)
        add_mean(own.column(node), 1, group, node);
      add_scaled(total.entries(), 1, own.entries());
      matrix_.add_products(own, own, scale());
    }
    matrix_.add_products(total, total, -scale());
  }

  // For each pair of groups, the square of one difference, or of one for each label.
  void add_squared_differences(bool by_label) {
    for (std::size_t at = 1; at < present_.size(); ++at) {
      check_cancelled();
      const std::size_t one = present_[at];
      Matrix differences(matrix_.size(), by_label ? 2 * at : at);
      for (std::size_t before = 0; before < at; ++before) {
        const std::size_t other = present_[before];
        for_each_term(one, other, by_label, [&](const Term& term) {
          add_mean(differences.column(by_label ? 2 * before + term.node : before), term.factor,
                   term.group, term.node);
        });
      }
      matrix_.add_products(differences, differences, scale());
    }
  }

  // The next two are the halved gradients of those penalties, for a design of one column.
  Buffer<double> individual_times(Values scores) const {
    Buffer<double> product = row_sums(others_means(1));
    const Buffer<double> cross = row_sums(others_means(0));
    for (std::size_t row = 0; row < product.size(); ++row)
      product[row] = scale() * (product[row] * scores[row] - cross[row]);
    return product;
  }

  Buffer<double> squared_differences_times(bool by_label) const {
    Matrix pulls(nodes_.count(), rows_.group_count);
    for (std::size_t at = 1; at < present_.size(); ++at) {
      for (const auto other : std::span(present_).first(at)) {
        std::array<double, 2> differences{};
        for_each_term(present_[at], other, by_label, [&](const Term& term) {
          differences[by_label ? term.node : 0] += term.factor * mean(term.group, term.node)[0];
        });
        for_each_term(present_[at], other, by_label, [&](const Term& term) {
          pulls.column(term.group)[term.node] +=
              scale() * term.factor * differences[by_label ? term.node : 0];
        });
      }
    }
    return row_sums(pulls);
  }

  Symmetric finish() {
    // A common intercept cancels in every difference; here it does so exactly.
    if (!separate_) std::fill_n(matrix_.column(columns_ - 1), columns_, 0.0);
    return std::move(matrix_);
  }

 private:
  /// A difference between two groups is a sum of factors times their means at the nodes.
  struct Term {
    std::size_t group;
    std::size_t node;
    double factor;
  };

  template <class Visit>
  void for_each_term(std::size_t one, std::size_t other, bool by_label, const Visit& visit) const {
    for (std::size_t node = 0; node < nodes_.count(); ++node) {
      const double mine = share(one, node);
      const double theirs = share(other, node);
      if (mine == 0 || theirs == 0) continue;
      visit({one, node, by_label ? 1 / mine : theirs});
      visit({other, node, by_label ? -1 / theirs : -mine});
    }
  }

  /// For each group and node, the sum of the other groups' means of one column.
  Matrix others_means(std::size_t column) const {
    Matrix others(nodes_.count(), rows_.group_count);
    for (std::size_t node = 0; node < nodes_.count(); ++node) {
      double all = 0;
      for (const auto group : present_) all += mean(group, node)[column];
      for (const auto group : present_)
        others.column(group)[node] = all - mean(group, node)[column];
    }
    return others;
  }

  /// For each row, its share of its group times the sum of its φ times its group's entries.
  Buffer<double> row_sums(const Matrix& by_node_and_group) const {
    Buffer<double> sums(rows_.labels.size());
    for_each_row(sums.size(), [&](std::size_t row) {
      std::array<double, kWindow> values;
      const std::size_t first = nodes_.spread(row, share_of(row), values.data());
      sums[row] = dot(Values(values).first(nodes_.width()),
                      by_node_and_group.column(rows_.groups[row]).subspan(first));
    });
    return sums;
  }

  double share_of(std::size_t row) const {
    return or_one(rows_.weights, row) / sizes_[rows_.groups[row]];
  }
  double scale() const { return 2 / std::max(2.0, present_.size() * (present_.size() - 1.0)); }
  /// The group's mean of φ·row; its last entry, the intercept's, is the mean of φ.
  Values mean(std::size_t group, std::size_t node) const {
    return means_.column(group * nodes_.count() + node);
  }
  double share(std::size_t group, std::size_t node) const { return mean(group, node).back(); }
  void add_mean(std::span<double> to, double factor, std::size_t group, std::size_t node) const {
    add_scaled(to.subspan(separate_ ? group * columns_ : 0), factor, mean(group, node));
  }

  const PairedRows& rows_;
  bool separate_;
  Nodes nodes_;
  std::size_t columns_;
  Symmetric matrix_;
  Vector sizes_;
  Rows present_;
  Matrix means_;
};

}  // namespace

Symmetric pair_penalty(std::string_view kind, const PairedRows& rows, bool separate) {
  PenaltyBuilder builder(rows, separate);
  if (kind == "individual") {
    builder.add_individual();
  } else {
    builder.add_squared_differences(kind == "hybrid");
  }
  return builder.finish();
}

Buffer<double> pair_penalty_times(std::string_view kind, const PairedRows& rows, Values scores) {
  const PenaltyBuilder builder(rows, false);
  if (kind == "individual") return builder.individual_times(scores);
  return builder.squared_differences_times(kind == "hybrid");
}

}  // namespace evenhand
