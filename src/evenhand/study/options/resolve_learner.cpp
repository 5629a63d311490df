#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/models/given_scores.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

bool has_option(const Learner& learner, std::string_view name) {
  return std::ranges::count(learner.options(), name, &OwnOption::name) > 0;
}

// Those of `names` that are options of some learner.
std::vector<std::string> learner_options_in(const std::set<std::string, std::less<>>& names) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    if (std::ranges::any_of(learners(), [&](const auto& each) { return has_option(*each, name); }))
      found.push_back(name);
  }
  return found;
}

// Where Evenhand does not choose what is trained, it could not keep a promise about the model.
void reject_learner_options(const Options& options, const Message& why) {
  for (const char* name : {"learner", "monotone"}) {
    if (options.typed.contains(name))
      throw InputError("idle_option", "{} has no effect, since {}.", OptionName{name}, why);
  }
}

}  // namespace

Learners learners_to_try(Command command, const Options& options, const Supplied& supplied) {
  if (!options.roles.score.empty()) {
    reject_learner_options(options, phrase("with {@score} nothing is trained"));
    return {given_scores_learner()};
  }
  if (supplied.learner) {
    reject_learner_options(options, phrase("you supply the learner"));
    return {supplied.learner};
  }
  const bool is_named = !options.learner.empty() && options.learner != kAutoLearner;
  Learners allowed;
  for (const auto& learner : learners()) {
    if (!is_named || learner->name() == options.learner) allowed.push_back(learner);
  }
  // What was typed overrules the settings of a study file, but none of its demands.
  std::vector<std::string> own = learner_options_in(options.typed);
  if (own.empty() && !options.typed.contains("learner")) own = learner_options_in(options.given);
  if (options.given.contains("monotone")) own.emplace_back("monotone");
  for (const std::string& name : own) {
    const std::string_view refused = allowed.front()->name();
    std::erase_if(allowed, [&](const auto& learner) { return !has_option(*learner, name); });
    if (!allowed.empty()) continue;
    if (is_named)
      throw InputError("idle_option", "{} is not an option of {@learner} {}.", OptionName{name},
                       refused);
    throw InputError("conflicting_options", "{} and {} are options of different learners.",
                     OptionName{own[0]}, OptionName{name});
  }
  const bool takes_default = options.learner.empty() && command != Command::compare;
  if (takes_default && allowed.front() == learners().front()) allowed.resize(1);
  return allowed;
}

}  // namespace evenhand
