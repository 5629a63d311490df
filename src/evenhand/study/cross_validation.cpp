#include "evenhand/study/cross_validation.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {

std::vector<Validated> cross_validate(const Method& method, Training& training,
                                      const std::vector<MethodOptions>& variants,
                                      const FoldVisitor& visit) {
  std::vector<Validated> results;
  results.reserve(variants.size());
  for (const MethodOptions& options : variants) {
    results.push_back(
        {options, {Buffer<double>(training.size()), Buffer<double>(training.size())}});
  }
  std::deque<Fold>& folds = training.folds(variants.front());
  const bool runs_forward = !training.dataset().times.empty();
  using Refusals = std::vector<std::optional<Message>>;
  std::vector<Refusals> refusals(folds.size(), Refusals(variants.size()));
  parallel_for(
      folds.size(),
      [&](std::size_t at) {
        Fold& fold = folds[at];
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
          try {
            // A group that is large enough in all the training rows is so in a fold's share of
            // them.
            MethodOptions options = variants[variant];
            // What a method cross-fits inside a fold serves only to judge it, so fewer folds do.
            constexpr int kInnerFolds = 3;
            options.folds = std::min(options.folds, kInnerFolds);
            int& least = options.min_group;
            const std::size_t whole = least;
            least = std::max<int>(1, runs_forward ? whole * fold.training.size() / training.size()
                                                  : whole * (folds.size() - 1) / folds.size());
            const Model model = fit_method(method, fold.training, options);
            const Buffer<double> scores = fold.held_out.score(model);
            const Buffer<double> decisions = fold.held_out.decide(model, scores);
            Outcomes& outcomes = results[variant].outcomes;
            for (std::size_t i = 0; i < scores.size(); ++i) {
              outcomes.scores[fold.positions[i]] = scores[i];
              outcomes.decisions[fold.positions[i]] = decisions[i];
            }
            if (at == 0) results[variant].needs_group = model.needs_group();
            if (visit) visit(variant, at, model, fold.held_out);
          } catch (const Refusal& refusal) {
            refusals[at][variant] = refusal.message();
          }
        }
        fold.training.forget_method_states();
      },
      training.dataset().traits().thread_safe);

  for (const auto& in_fold : refusals) {
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      if (!results[variant].refusal) results[variant].refusal = in_fold[variant];
    }
  }
  if (!runs_forward) return results;
  const Rows validated = training.validated_positions(variants.front());
  for (Validated& result : results) {
    result.outcomes = {take(result.outcomes.decisions, validated),
                       take(result.outcomes.scores, validated)};
  }
  return results;
}

}  // namespace evenhand
