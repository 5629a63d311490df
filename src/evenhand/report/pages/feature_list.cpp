#include <fmt/core.h>

#include <array>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

void add_features(Blocks& out, const Wording& words) {
  // In the order of `FeatureLeftOut::Reason`.
  constexpr std::array<std::string_view, 4> kReasons = {
      "an identifier or free text", "a date", "a copy of a group column", "a protected trait"};
  constexpr std::size_t kFeaturesInBrief = 40;
  const StudyResult& study = *words.result.study;
  const auto list = [&](const std::vector<std::string>& names) {
    return listed(names, words.full ? names.size() : kFeaturesInBrief);
  };
  if (!study.features.empty()) {
    std::string text = "Features: " + list(study.features) + ".";
    if (is_boosted(study))
      text = fmt::format("Learner: {}. {}", learner_phrase(study.learner), text);
    std::vector<std::string> left_out;
    for (const auto& [column, reason] : study.features_left_out)
      left_out.push_back(fmt::format("{} ({})", column, kReasons[static_cast<int>(reason)]));
    if (!left_out.empty())
      text += " Not used: " + list(left_out) + ". To use one, give --feature '*' --feature COL.";
    out.emplace_back(Paragraph{std::move(text)});
  }
  if (const std::size_t strong = study.strong_features.size(); strong > 0) {
    out.emplace_back(Paragraph{
        fmt::format("{} {} {} very well alone. Check that {} known when the decision is made.",
                    list(study.strong_features), strong == 1 ? "predicts" : "each predict",
                    words.asked.label, strong == 1 ? "it is" : "they are")});
  }
  if (!study.split.time.empty()) {
    out.emplace_back(Paragraph{fmt::format(
        "The split is by time ({}): {}any cross-validation judges rows by models of earlier ones, "
        "and so leaves out the earliest.",
        study.split.time, study.split.test > 0 ? "the latest rows are held out; " : "")});
  }
}

}  // namespace evenhand::report
