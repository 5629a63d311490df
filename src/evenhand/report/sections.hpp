#pragma once

#include "evenhand/report/document.hpp"
#include "evenhand/report/wording.hpp"

/// The parts from which each command's document is put together. Each appends to `out`.
namespace evenhand::report {

/// The document for any command's result.
Document compose(View result, bool full);

void tell_explore(Blocks& out, const Wording& words);
void tell_audit(Blocks& out, const Wording& words);
void tell_fit(Blocks& out, const Wording& words);
void tell_frontier(Blocks& out, const Wording& words);
void tell_compare(Blocks& out, const Wording& words);

// findings.cpp

/// Whether a grouping's gap is shown, within tolerance or not yet knowable, and whom it touches.
Finding gap_finding(const Wording& words, View grouping, const std::string& lead = "");
/// One finding for each grouping, the gravest first.
void add_findings(Blocks& out, const Wording& words, View audit, const std::string& lead = "");
/// What was checked on which people, and what the criterion protects.
void add_question(Blocks& out, const Wording& words, const std::string& subject);
/// Gaps that these rows cannot settle, and values that are undefined.
void add_unknowns(Blocks& out, const Wording& words, View audit);

// group_tables.cpp

/// All of a grouping's groups; in a short account, the ends of the gap and then the largest.
std::vector<std::size_t> positions_to_show(const Wording& words, View grouping);
std::vector<View> groups_to_show(const Wording& words, View grouping);
/// Says how many groups `groups_to_show` passed over, if any.
void add_groups_passed_over(Blocks& out, const Wording& words, View grouping);
void add_rates(Blocks& out, const Wording& words, View audit, View grouping);
/// Rates, gaps and impact ratios for each grouping; in a report, curves and strata too.
void add_groupings(Blocks& out, const Wording& words, View audit, const std::string& lead = "");

// group_charts.cpp

void add_rate_chart(Blocks& out, const Wording& words, View grouping,
                    const std::vector<std::string>& metrics);
void add_curves(Blocks& out, const Wording& words, View grouping);

// remedy_parts.cpp

/// A method's own options, such as "lambda 0.03".
std::string setting_text(View described);
/// A sentence, after a space, if the model needs the group when it predicts.
std::string use_of_group(const Wording& words, View described);
/// What a change from the baseline costs, in accuracy and in people.
std::vector<std::string> cost_sentences(const Wording& words, View before, View after, View change);
TableColumn cost_column(const Wording& words);
TableCell cost_cell(const Wording& words, View change);
/// "12 / 30": the people who gain and who lose, over all groups.
TableCell gain_and_loss_cell(View change);
Highlights change_highlights(const Wording& words, View before, View after, View change);
void add_gains_and_losses(Blocks& out, const Wording& words, View before, View after, View change);
/// What choosing a point of a frontier shows: who gains and loses, and the command that fits it.
Blocks choice_panel(const Wording& words, const std::string& name, View point, View before,
                    View after);
/// An empty chart of quality against the gap, whose series are the `Standing`s.
Chart frontier_chart(const Wording& words, const std::string& rows, View baseline);
enum class Standing { other, baseline, recommended, on_path };
void add_frontier_point(Chart& chart, const Wording& words, const std::string& name,
                        Standing standing, View audit);
/// The decision rule, and the features that move the score most.
void add_model(Blocks& out, const Wording& words, View model);

// closing.cpp

/// The row accounting; in a report also the notes, the glossary and how to repeat the run.
void add_closing(Blocks& out, const Wording& words);

}  // namespace evenhand::report
