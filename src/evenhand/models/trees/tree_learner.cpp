#include "evenhand/models/trees/tree_learner.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/label_unit.hpp"
#include "evenhand/models/trees/tree_scorer.hpp"

namespace evenhand {

namespace {

struct Direction {
  std::string column;
  int sign;
};

Direction parse_direction(const std::string& text) {
  const std::size_t at = text.rfind('=');
  const std::string word = at == std::string::npos ? "" : fold(text.substr(at + 1));
  if (word != "up" && word != "down") {
    throw InputError("bad_option_value",
                     "{@monotone} {}: write a column, '=' and up or down, as in 'income=up'.",
                     quote(text));
  }
  return {std::string(trim(std::string_view(text).substr(0, at))), word == "up" ? 1 : -1};
}

OwnOption monotone_option() {
  Option<TreeOptions> option =
      member_option("monotone", "COL=up|down", &TreeOptions::monotone,
                    "additive, trees: the score may move only this way as the column rises.");
  option.set = [store = option.set](TreeOptions& options, const std::string& text) {
    parse_direction(text);
    store(options, text);
  };
  return own_option(option);
}

double people_in(const TrainingSet& rows) {
  const Codes persons = rows.privacy.persons;
  if (persons.empty()) return total_weight(rows.privacy.people, rows.real_rows());
  std::vector<bool> seen(std::ranges::max(persons) + 1);
  for (const auto person : persons) seen[person] = true;
  return std::ranges::count(seen, true);
}

// One wild value would outweigh all that a tree can gain, and so stop the boosting at once.
Buffer<double> tamed_labels(const TrainingSet& rows) {
  Buffer<double> labels(rows.labels.begin(), rows.labels.end());
  if (rows.task != Task::regression) return labels;
  const LabelUnit unit = label_unit(labels, rows.weights);
  for (double& label : labels) label = std::clamp(label, unit.least, unit.most);
  return labels;
}

BoostingProblem problem_of(const TrainingSet& rows, const TreeScorer& scorer, int leaves,
                           double rate) {
  constexpr double kLeastInLeaf = 20;
  constexpr double kMostBins = 250;
  // A curve is there to be read, and a step of fewer people is mostly noise. A real label says more
  // of each person.
  const double in_step = rows.task == Task::regression ? 30 : 150;
  constexpr double kLeastSteps = 12;
  const double people = people_in(rows);
  const double in_leaf = std::max(kLeastInLeaf, 2 * rows.privacy.min_cell);
  Growth growth{leaves,
                rate,
                static_cast<int>(std::ceil(in_leaf * rows.real_rows() / people)),
                scorer.additive ? std::clamp(people / in_step, kLeastSteps, kMostBins) : kMostBins,
                scorer.additive,
                monotone_directions(rows.options, *rows.features.schema())};
  // LightGBM takes a slower path for any directions.
  if (std::ranges::all_of(growth.directions, std::logical_not())) growth.directions.clear();
  return {rows, standardize(tamed_labels(rows), scorer.label), std::move(growth)};
}

std::shared_ptr<const Scorer> fit_afresh(const TrainingSet& rows, bool additive) {
  // Early stopping makes up for most of what other settings would gain. A tree that mends one
  // feature can take a longer step, and only very many rows repay larger trees.
  constexpr std::size_t kRowsForLargeTrees = 500'000;
  const int leaves = rows.features.rows() < kRowsForLargeTrees ? 16 : kMostLeaves;
  TreeScorer blank;
  blank.task = rows.task;
  blank.label = label_scale(rows.task, tamed_labels(rows), rows.weights);
  blank.additive = additive;
  std::vector<Ensemble> members = boost_folds(additive ? problem_of(rows, blank, 6, 0.4)
                                                       : problem_of(rows, blank, leaves, 0.15));

  auto whole = std::make_shared<TreeScorer>(blank);
  whole->ensemble = mean_ensemble(members);
  for (Ensemble& member : members) {
    blank.ensemble = std::move(member);
    whole->folds.push_back(std::make_shared<const TreeScorer>(blank));
  }
  return whole;
}

class TreeLearner : public Learner {
 public:
  explicit TreeLearner(bool additive) : additive_(additive) {}

  std::string_view name() const override { return additive_ ? "additive" : "trees"; }

  LearnerTraits traits() const override {
    return {.thread_safe = true, .saves = true, .boosts = true};
  }

  std::vector<OwnOption> options() const override { return {monotone_option()}; }

  std::shared_ptr<const Scorer> fit(const TrainingSet& rows) const override {
    if (rows.start != nullptr) return boost_with_penalty(rows, nullptr);
    if (rows.folds.empty()) throw std::invalid_argument("Boosting needs folds, or a start.");
    return fit_afresh(rows, additive_);
  }

  std::shared_ptr<const Scorer> load(const Json& state, const ScorerContext& model) const override {
    return load_trees(state, model, additive_);
  }

 private:
  bool additive_;
};

}  // namespace

std::shared_ptr<const Learner> trees_learner() {
  static const auto kLearner = std::make_shared<const TreeLearner>(false);
  return kLearner;
}

std::shared_ptr<const Learner> additive_learner() {
  static const auto kLearner = std::make_shared<const TreeLearner>(true);
  return kLearner;
}

std::vector<int> monotone_directions(const OwnOptions& options, const Schema& schema) {
  std::vector<int> directions(schema.size());
  std::vector<std::string> names;
  for (const Feature& feature : schema.features()) names.push_back(feature.name);
  for (const std::string& text : options.get<TreeOptions>().monotone) {
    const auto [column, sign] = parse_direction(text);
    auto found = std::ranges::find(names, column);
    if (found == names.end()) found = std::ranges::find(names, fold(column), fold);
    if (found == names.end()) {
      throw InputError(
          "bad_option_value", "{@monotone}: {} is not one of the features. {}", quote(column),
          column.find('=') == std::string::npos ? nearest(column, names)
                                                : "Give the option once for each column.");
    }
    const std::size_t at = found - names.begin();
    if (!schema.features()[at].numeric) {
      throw InputError("bad_option_value",
                       "{@monotone}: {} is read as categories, which have no order.",
                       quote(column));
    }
    if (directions[at] == -sign)
      throw InputError("conflicting_options", "{@monotone}: {} is both up and down.",
                       quote(column));
    directions[at] = sign;
  }
  return directions;
}

std::shared_ptr<const Scorer> boost_with_penalty(const TrainingSet& rows,
                                                 const PenaltyProduct& penalty) {
  // A remedy asks for a smooth change of the scores. These few small trees go 99% of the way.
  constexpr int kRounds = 13;
  constexpr int kLeaves = 8;
  constexpr double kRate = 0.3;
  auto scorer = std::make_shared<TreeScorer>(*as_trees(rows.start));
  scorer->folds.clear();
  scorer->ensemble = boost_further(problem_of(rows, *scorer, kLeaves, kRate),
                                   std::move(scorer->ensemble), kRounds, penalty);
  return scorer;
}

}  // namespace evenhand
