// A tree is saved as a list: a leaf, or a question followed by the lists of its "yes" and "no"
// sides.

#include <algorithm>
#include <bit>
#include <cmath>

#include "evenhand/base/stored_json.hpp"
#include "evenhand/models/trees/tree_scorer.hpp"

namespace evenhand {

namespace {

// `next` is the first fork that is not yet saved.
void save_branch(const Tree& tree, LeafSet leaves, std::size_t& next, Json& list) {
  if (std::has_single_bit(leaves)) {
    const Tree::Leaf& leaf = tree.leaves[std::countr_zero(leaves)];
    list.push_back({{"value", leaf.value}, {"share", leaf.share}});
    return;
  }
  const auto& [question, left, right] = tree.forks[next++];
  Json saved = {{"feature", question.feature}};
  if (std::isfinite(question.below)) saved["below"] = question.below;
  if (!question.levels.empty()) saved["levels"] = question.levels;
  saved["if_missing"] = question.if_missing;
  list.push_back(std::move(saved));
  save_branch(tree, left, next, list);
  save_branch(tree, right, next, list);
}

std::size_t load_position(const Json& saved, std::size_t count, std::string_view fault) {
  expect(saved.is_number_unsigned() && saved.get<std::size_t>() < count, fault);
  return saved;
}

ForkQuestion load_question(const Json& saved, const Schema& schema) {
  constexpr std::string_view kFault = "a tree does not fit the features";
  ForkQuestion question{load_position(saved.at("feature"), schema.size(), kFault)};
  const Feature& feature = schema.features()[question.feature];
  expect(feature.numeric || !saved.contains("below"), kFault);
  question.below = saved.value("below", kInfinity);
  for (const Json& level : stored_list(saved, "levels"))
    question.levels.push_back(load_position(level, feature.levels.size(), kFault));
  expect(std::ranges::adjacent_find(question.levels, std::greater_equal()) == question.levels.end(),
         "a tree's levels do not rise");
  question.if_missing = saved.at("if_missing");
  return question;
}

// Takes the branch from the front of `rest`.
Tree load_branch(std::span<const Json>& rest, const Schema& schema) {
  expect(!rest.empty(), "a tree is cut short");
  const Json& saved = rest.front();
  rest = rest.subspan(1);
  if (saved.contains("value")) {
    const Tree::Leaf leaf{saved.at("value"), saved.at("share")};
    expect(leaf.share > 0 && leaf.share <= 1, "a leaf's share is not above 0 and at most 1");
    return Tree::of_leaf(leaf);
  }
  Tree yes = load_branch(rest, schema);
  Tree no = load_branch(rest, schema);
  return Tree::of_fork(load_question(saved, schema), std::move(yes), std::move(no));
}

}  // namespace

void TreeScorer::save(Json& state) const {
  state["label_scale"] = {{"mean", label.mean}, {"deviation", label.deviation}};
  state["base"] = ensemble.base;
  state["trees"] = Json::array();
  for (const Tree& tree : ensemble.trees) {
    std::size_t next = 0;
    save_branch(tree, tree.all_leaves(), next, state["trees"].emplace_back());
  }
}

std::shared_ptr<const Scorer> load_trees(const Json& state, const ScorerContext& model,
                                         bool additive) {
  auto scorer = std::make_shared<TreeScorer>();
  scorer->task = model.task;
  scorer->label = {state.at("label_scale").at("mean"), state.at("label_scale").at("deviation")};
  scorer->additive = additive;
  scorer->ensemble.base = state.at("base");
  for (const Json& list : state.at("trees").get_ref<const Json::array_t&>()) {
    std::span<const Json> rest = list.get_ref<const Json::array_t&>();
    expect(rest.size() < 2 * kMostLeaves, "a tree has too many leaves");
    const Tree& tree = scorer->ensemble.trees.emplace_back(load_branch(rest, *model.schema));
    expect(rest.empty(), "a tree has parts that nothing leads to");
    for (const Tree::Fork& fork : tree.forks) {
      expect(!additive || fork.question.feature == tree.forks[0].question.feature,
             "a tree of an additive model asks about two features");
    }
  }
  return scorer;
}

}  // namespace evenhand
