#include <fmt/core.h>

#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/plain_text.hpp"

namespace evenhand::report {

Chart frontier_chart(const Wording& words, const std::string& rows, const AuditResult& baseline) {
  return {"frontier",
          fmt::format("{} against the gap, on {} rows. Best is {} left.",
                      words.regression ? "Error" : "Accuracy", rows,
                      words.regression ? "bottom" : "top"),
          {fmt::format("Gap in {} by {}", criterion_name(words.asked.criterion),
                       grouping_name(words.remedied(baseline))),
           false, words.remedied_gap(baseline).tolerance, "tolerance"},
          {words.title(words.quality()), !words.regression},
          {"remedy", "baseline", "recommended", "path"}};
}

void add_frontier_point(Chart& chart, const Wording& words, const std::string& name,
                        Standing standing, const AuditResult& audit) {
  chart.points.push_back({static_cast<std::size_t>(standing), chart.names.size(),
                          ranged(words.remedied_gap(audit)), ranged(words.quality_of(audit))});
  chart.names.push_back(name);
}

Blocks choice_panel(const Wording& words, const std::string& name, const MethodResult& method,
                    const BeforeAndAfter& remedy) {
  std::string summary = method.summary;
  if (const std::string setting = setting_text(method); !setting.empty())
    summary += " Fitted with " + setting + ".";
  Blocks panel = {Heading{name, true}, Paragraph{summary + use_of_group(words, method)}};
  if (!method.is_baseline()) {
    for (auto& text : cost_sentences(words, remedy)) panel.emplace_back(Paragraph{std::move(text)});
    add_gains_and_losses(panel, words, remedy);
  }
  panel.emplace_back(Paragraph{"To fit and save it:", true});
  std::vector<std::string> command = method.command_line;
  command.insert(command.end(), {"--output", "model.json"});
  panel.emplace_back(ShellLine{shell_line(command)});
  return panel;
}

}  // namespace evenhand::report
