#include "evenhand/models/trees/boosting.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/models/link.hpp"
#include "evenhand/models/trees/leaf_table.hpp"

namespace evenhand {

namespace {

// Keeps a table's bins for all the fits to it, which share their people and their learner.
struct BinnedOnce {
  explicit BinnedOnce(const FeatureTable& /*table*/) {}

  mutable std::shared_ptr<const GrowingRows> rows;
};

const GrowingRows& growing_rows(const BoostingProblem& problem) {
  const TrainingSet& set = problem.rows;
  auto& kept = set.features.as<BinnedOnce>().rows;
  if (!kept)
    kept = std::make_shared<const GrowingRows>(set.features, set.real_rows(), set.privacy,
                                               problem.growth.bins);
  return *kept;
}

// Some of the training rows. A person weighs 1 on average, as the ridge on the leaves expects.
struct WeightedRows {
  WeightedRows(const BoostingProblem& problem, Rows chosen)
      : rows(std::move(chosen)), labels(take(problem.labels, rows)), weights(rows.size()) {
    const TrainingSet& set = problem.rows;
    const double unit = total_weight(set.privacy.people, set.real_rows()) /
                        total_weight(set.weights, set.features.rows());
    for (std::size_t i = 0; i < rows.size(); ++i) weights[i] = unit * or_one(set.weights, rows[i]);
  }

  Rows rows;
  Buffer<double> labels;
  Buffer<double> weights;
};

// One ensemble as it grows. It learns from some rows, and keeps the raw scores of all.
class Booster {
 public:
  Booster(const BoostingProblem& problem, const GrowingRows& all, Rows learnt)
      : set_(problem.rows),
        binned_(all.binned()),
        learnt_(problem, std::move(learnt)),
        grower_(all, learnt_.rows, problem.growth),
        slopes_(learnt_.rows.size()),
        curvatures_(slopes_.size()) {}

  void start_from(Ensemble start) {
    ensemble_ = std::move(start);
    raw_ = ensemble_scores(ensemble_, set_.features);
  }

  /// Moves all scores alike, to where the loss is least. LightGBM finds no tree for that.
  void refit_base() {
    constexpr int kNewtonSteps = 5;
    for (int step = 0; step < kNewtonSteps; ++step) {
      find_derivatives();
      const double slope = std::accumulate(slopes_.begin(), slopes_.end(), 0.0);
      const double curvature = std::accumulate(curvatures_.begin(), curvatures_.end(), 0.0);
      if (!(curvature > 0)) return;
      // Far from the best, the log loss is nearly straight, and a whole step overshoots.
      const double shift = std::clamp(-slope / curvature, -2.0, 2.0);
      ensemble_.base += shift;
      for (double& score : raw_) score += shift;
    }
  }

  /// False if no tree helps.
  bool add_tree() {
    find_derivatives();
    std::optional<Tree> tree = grow();
    if (tree) add(std::move(*tree));
    return tree.has_value();
  }

  /// For a booster that learns from all the rows. `pull` is M times the raw scores, and stays so.
  bool add_tree(const PenaltyProduct& penalty, Buffer<double>& pull, double rate) {
    // The penalty is set against the mean loss, and the derivatives are those of the sum.
    const double scale = 2 * total_weight(learnt_.weights, raw_.size());
    find_derivatives();
    for (std::size_t row = 0; row < raw_.size(); ++row) slopes_[row] += scale * pull[row];
    std::optional<Tree> tree = grow();
    if (!tree) return false;

    // The penalty ties rows together, which a tree's own step ignores. So its size is set anew.
    Buffer<double> step(raw_.size());
    double slope = 0;
    double curvature = 0;
    for (std::size_t row = 0; row < step.size(); ++row) {
      step[row] = tree->leaves[leaves_[row]].value;
      slope += slopes_[row] * step[row];
      curvature += curvatures_[row] * step[row] * step[row];
    }
    const Buffer<double> response = penalty(step);
    curvature += scale * dot(step, response);
    if (!(slope < 0 && curvature > 0)) return false;
    const double size = std::min(1.0, -rate * slope / curvature);
    tree->scale(size);
    add_scaled(pull, size, response);
    add(std::move(*tree));
    return true;
  }

  const Buffer<double>& raw() const { return raw_; }
  Ensemble& ensemble() { return ensemble_; }

 private:
  void find_derivatives() {
    check_cancelled();
    const bool is_real = set_.task == Task::regression;
    const Buffer<double> scores = scores_from_raw(set_.task, take(raw_, learnt_.rows), {0, 1});
    for (std::size_t i = 0; i < scores.size(); ++i) {
      slopes_[i] = learnt_.weights[i] * (scores[i] - learnt_.labels[i]);
      curvatures_[i] = learnt_.weights[i] * (is_real ? 1 : scores[i] * (1 - scores[i]));
    }
  }

  // Also finds each row's leaf.
  std::optional<Tree> grow() {
    std::optional<Tree> tree = grower_.grow(slopes_, curvatures_);
    if (!tree) return std::nullopt;
    place_rows(*tree);
    const LeafSet kept = leaves_with_enough_people(*tree);
    if (kept == tree->all_leaves()) return tree;
    if (std::popcount(kept) < 2) return std::nullopt;
    tree = tree->pruned_to(kept);
    place_rows(*tree);
    return tree;
  }

  void place_rows(Tree& tree) {
    leaves_ = find_leaves(tree, binned_);
    std::array<double, kMostLeaves> weights{};
    for (std::size_t row = 0; row < set_.real_rows(); ++row)
      weights[leaves_[row]] += or_one(set_.weights, row);
    const double total = total_weight(weights, 0);
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
      tree.leaves[leaf].share = weights[leaf] / total;
  }

  // LightGBM only estimates a leaf's rows, and does not know whose they are.
  LeafSet leaves_with_enough_people(const Tree& tree) const {
    std::vector<Headcount> counts(tree.leaves.size(), Headcount(set_.privacy));
    LeafSet enough = 0;
    for (const auto row : learnt_.rows) {
      if (enough == tree.all_leaves() || row >= set_.real_rows()) break;
      const std::size_t leaf = leaves_[row];
      counts[leaf].add(row);
      if (counts[leaf].enough() && tree.leaves[leaf].share > 0) enough |= LeafSet(1) << leaf;
    }
    return enough;
  }

  void add(Tree tree) {
    for (std::size_t row = 0; row < raw_.size(); ++row)
      raw_[row] += tree.leaves[leaves_[row]].value;
    ensemble_.trees.push_back(std::move(tree));
  }

  const TrainingSet& set_;
  const BinnedRows& binned_;
  WeightedRows learnt_;
  TreeGrower grower_;
  Buffer<float> slopes_;
  Buffer<float> curvatures_;
  Buffer<std::uint32_t> leaves_;
  Buffer<double> raw_;
  Ensemble ensemble_;
};

// A booster, and its loss after each round on the rows that it does not learn from.
class FoldBooster {
 public:
  FoldBooster(const BoostingProblem& problem, const GrowingRows& all, const Rows& held_out)
      : task_(problem.rows.task),
        booster_(problem, all, other_rows(held_out, problem.labels.size())),
        held_(problem, held_out) {
    held_.labels.resize(kernels::padded(held_.rows.size()), 0);
    held_.weights.resize(held_.labels.size(), 0);
    // The mean of all the rows, since a fold's own may hold only one outcome.
    const double mean = moments(problem.labels, problem.rows.weights).mean;
    booster_.start_from({task_ == Task::regression ? mean : logit(mean)});
    losses_.push_back(held_out_loss());
  }

  void grow_to(std::size_t rounds) {
    while (losses_.size() <= rounds) {
      is_growing_ = is_growing_ && booster_.add_tree();
      losses_.push_back(is_growing_ ? held_out_loss() : losses_.back());
    }
  }

  double loss_after(std::size_t rounds) const { return losses_[rounds]; }

  Ensemble take_first(std::size_t rounds) {
    std::vector<Tree>& trees = booster_.ensemble().trees;
    trees.resize(std::min(rounds, trees.size()));
    return std::move(booster_.ensemble());
  }

 private:
  double held_out_loss() const {
    Buffer<double> raw = take(booster_.raw(), held_.rows);
    raw.resize(held_.labels.size(), 0);
    if (task_ == Task::regression) {
      double sum = 0;
      for (std::size_t i = 0; i < raw.size(); ++i)
        sum += held_.weights[i] * (raw[i] - held_.labels[i]) * (raw[i] - held_.labels[i]);
      return sum;
    }
    Buffer<double> unused(raw.size());
    return kernels::log_loss(raw.data(), held_.labels.data(), held_.weights.data(), raw.size(),
                             unused.data(), unused.data());
  }

  Task task_;
  Booster booster_;
  WeightedRows held_;
  bool is_growing_ = true;
  Vector losses_;
};

}  // namespace

std::vector<Ensemble> boost_folds(const BoostingProblem& problem) {
  // Boosting stops when so many rounds lower the loss by less than this share of it.
  constexpr std::size_t kPatience = 10;
  constexpr double kLeastOfLoss = 5e-4;
  // Where the features give the label away, the loss keeps falling by such shares of nothing.
  constexpr double kLeastOfFirstLoss = 1e-4;
  constexpr std::size_t kMostTrees = 1000;

  const GrowingRows& rows = growing_rows(problem);
  const std::span<const Rows> held_out = problem.rows.folds;
  std::vector<std::optional<FoldBooster>> folds(held_out.size());
  parallel_for(folds.size(),
               [&](std::size_t at) { folds[at].emplace(problem, rows, held_out[at]); });

  Vector losses;
  std::size_t best = 0;
  for (std::size_t rounds = kPatience; rounds <= kMostTrees; rounds += kPatience) {
    parallel_for(folds.size(), [&](std::size_t at) { folds[at]->grow_to(rounds); });
    const std::size_t earlier = best;
    while (losses.size() <= rounds) {
      double loss = 0;
      for (const auto& fold : folds) loss += fold->loss_after(losses.size());
      losses.push_back(loss);
    }
    best = std::ranges::min_element(losses) - losses.begin();
    const double least_gain = std::max(kLeastOfLoss * losses[best], kLeastOfFirstLoss * losses[0]);
    const double gain = losses[earlier] - losses[best];
    if (!(gain > least_gain)) break;
    // The end is not known, but it nears as the gains come down to the least.
    report_progress("Growing trees", least_gain / gain);
  }
  std::vector<Ensemble> members;
  members.reserve(folds.size());
  for (auto& fold : folds) members.push_back(fold->take_first(best));
  return members;
}

Ensemble boost_further(const BoostingProblem& problem, Ensemble start, int rounds,
                       const PenaltyProduct& penalty) {
  Booster booster(problem, growing_rows(problem), all_rows(problem.labels.size()));
  booster.start_from(std::move(start));
  booster.refit_base();
  Buffer<double> pull = penalty ? penalty(booster.raw()) : Buffer<double>();
  for (int round = 0; round < rounds; ++round) {
    const bool grew =
        penalty ? booster.add_tree(penalty, pull, problem.growth.rate) : booster.add_tree();
    if (!grew) break;
  }
  return std::move(booster.ensemble());
}

}  // namespace evenhand
