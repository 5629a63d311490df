#include <fmt/core.h>

#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

Chart frontier_chart(const Wording& words, const std::string& rows, const AuditResult& baseline) {
  std::string gaps = fmt::format("Gap in {} by {}", criterion_name(words.asked.criteria[0]),
                                 grouping_name(words.remedied(baseline)));
  if (words.several_gaps) gaps = "The worst of the gaps that must hold";
  return {"frontier",
          fmt::format("{} against the {}, on {} rows. Best is {} left.",
                      words.regression ? "Error" : capitalised(words.quality_name()),
                      gap_word(words), rows, words.quality_is_rate() ? "top" : "bottom"),
          {gaps, false, common_tolerance(words, baseline), "tolerance"},
          {words.title(words.quality()), words.quality_is_rate()},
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
  if (words.several_gaps) {
    panel.emplace_back(Paragraph{fmt::format("Its worst gap is {}: {}.",
                                             gap_scope(words, words.remedied(remedy.after)),
                                             on_one_line(worst_gap_cell(words, remedy.after)))});
  }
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
