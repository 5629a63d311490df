#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

// In the order of `TypedResult::Answer`.
constexpr std::array<std::string_view, std::variant_size_v<TypedResult::Answer>> kTitles = {
    "Who is in the data",
    "Fairness audit",
    "Remedies for unequal treatment",
    "The price of fairness",
    "A fitted model and its fairness",
    "Predictions"};

void add_page(Blocks& out, const Wording& words, const PredictResult& result) {
  std::string text = "Scored " + counted(words.result.rows.used, "row", "rows");
  if (!std::isnan(result.selected))
    text += fmt::format(", and predicted {} for {}", words.positive, headcount(result.selected));
  out.emplace_back(Finding{Tone::plain, text});
}

Document titled_document(const Wording& words) {
  const TypedResult& result = words.result;
  Document document{std::string(kTitles[result.answer.index()]),
                    std::filesystem::path(result.run.data).filename().string()};
  if (!words.asked.groups.empty()) document.title += " by " + listed(words.asked.groups);
  if (!words.asked.label.empty()) document.subtitle += " \u00b7 outcome: " + words.asked.label;
  document.subtitle += " \u00b7 evenhand " + result.command;
  return document;
}

// A reader must know, before any figure, that it may be for pooled groups.
void add_pooling_notice(Blocks& out, int min_cell) {
  const auto first_heading = std::find_if(out.begin(), out.end(), [](const Block& block) {
    return std::holds_alternative<Heading>(block) || std::holds_alternative<Table>(block);
  });
  out.insert(first_heading,
             Paragraph{fmt::format(
                 "Groups of fewer than {} people are pooled or left out, with a larger group where "
                 "subtraction would otherwise reveal them. Gaps and verdicts are for the groups as "
                 "shown: they say nothing of a small group alone, and may differ from the "
                 "analyst's own output.",
                 min_cell)});
}

Document compose(const Wording& words, int min_cell, bool pooled) {
  Document document = titled_document(words);
  std::visit([&](const auto& answer) { add_page(document.blocks, words, answer); },
             words.result.answer);
  if (pooled) add_pooling_notice(document.blocks, min_cell);
  add_closing(document.blocks, words, min_cell);
  return document;
}

}  // namespace

Document brief_document(const TypedResult& result) { return compose({result, false}, 0, false); }

Document full_document(const TypedResult& result) { return compose({result, true}, 0, false); }

Document full_document(const ShareableResult& shareable) {
  const Wording words(shareable.result, true);
  if (!shareable.too_few) return compose(words, shareable.min_cell, shareable.pooled);
  Document document = titled_document(words);
  document.blocks.emplace_back(
      Finding{Tone::unsure,
              "There are too few people to report on",
              {fmt::format("Some figures would rest on fewer than {} people. The terminal and "
                           "--json show them, and --min-cell sets the limit.",
                           shareable.min_cell)}});
  return document;
}

}  // namespace evenhand::report
