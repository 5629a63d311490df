#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

struct Teller {
  std::string_view command;
  /// {} stands for " by" and the group columns.
  std::string_view title;
  void (*tell)(Blocks&, const Wording&);
};

void tell_predict(Blocks& out, const Wording& words) {
  const View selected = words.result["selected"];
  out.emplace_back(Finding{
      Tone::plain, "Scored " + counted(words.result["rows"]["used"].number(), "row", "rows") +
                       (selected ? fmt::format(", and predicted {} for {}", words.positive,
                                               headcount(selected.number()))
                                 : "")});
}

constexpr Teller kTellers[] = {
    {"explore", "Who is in the data{}", tell_explore},
    {"audit", "Fairness audit{}", tell_audit},
    {"fit", "A fitted model and its fairness{}", tell_fit},
    {"frontier", "The price of fairness{}", tell_frontier},
    {"compare", "Remedies for unequal treatment{}", tell_compare},
    {"predict", "Predictions{}", tell_predict},
};

// A reader must know, before any figure, that it may be for pooled groups.
void add_pooling_notice(Blocks& out, View privacy) {
  if (!privacy["pooled"]) return;
  const auto first_heading = std::find_if(out.begin(), out.end(), [](const Block& block) {
    return std::holds_alternative<Heading>(block) || std::holds_alternative<Table>(block);
  });
  out.insert(first_heading,
             Paragraph{fmt::format(
                 "Groups of fewer than {} people are pooled or left out, with a larger group where "
                 "subtraction would otherwise reveal them. Gaps and verdicts are for the groups as "
                 "shown: they say nothing of a small group alone, and may differ from the "
                 "analyst's own output.",
                 privacy["min_cell"].text())});
}

}  // namespace

Document compose(View result, bool full) {
  const Wording words(result, full);
  const View groups = result["options"]["group"];
  Document document;
  document.subtitle = fmt::format(
      "{}{} \u00b7 evenhand {}",
      std::filesystem::path(result["run"]["data"].text()).filename().string(),
      words.label.empty() ? "" : " \u00b7 outcome: " + words.label, result["command"].text());
  for (const Teller& teller : kTellers) {
    if (!result["command"].is(teller.command)) continue;
    document.title =
        fmt::format(fmt::runtime(teller.title), groups ? " by " + listed(groups.texts()) : "");
    if (result["privacy"]["too_few"]) {
      document.blocks.emplace_back(
          Finding{Tone::unsure,
                  "There are too few people to report on",
                  {fmt::format("Some figures would rest on fewer than {} people. The terminal and "
                               "--json show them, and --min-cell sets the limit.",
                               result["privacy"]["min_cell"].text())}});
      return document;
    }
    teller.tell(document.blocks, words);
  }
  add_pooling_notice(document.blocks, result["privacy"]);
  add_closing(document.blocks, words);
  return document;
}

}  // namespace evenhand::report
