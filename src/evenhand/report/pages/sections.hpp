#pragma once

#include "evenhand/report/document.hpp"
#include "evenhand/report/pages/wording.hpp"
#include "evenhand/results/shareable/shareable.hpp"

/// The parts from which each command's document is put together. Each `add_` appends to `out`.
namespace evenhand::report {

// compose.cpp

/// The short account of a result, which hides nothing.
Document brief_document(const TypedResult& result);
/// The full account, of all that a result holds or of what may be shared.
Document full_document(const TypedResult& result);
Document full_document(const ShareableResult& shareable);

// One file for each command.

void add_page(Blocks& out, const Wording& words, const ExploreResult& result);
void add_page(Blocks& out, const Wording& words, const AuditCommandResult& result);
void add_page(Blocks& out, const Wording& words, const FitResult& result);
void add_page(Blocks& out, const Wording& words, const FrontierResult& result);
void add_page(Blocks& out, const Wording& words, const CompareResult& result);

// findings.cpp

/// "by sex"; with several criteria, for the worst, "in equal opportunity by sex".
std::string gap_scope(const Wording& words, const GroupingResult& grouping);
/// Whether a grouping's worst gap is shown, within tolerance or not yet knowable, and whom it
/// touches.
Finding gap_finding(const Wording& all, const GroupingResult& grouping,
                    const std::string& lead = "");
/// One finding for each grouping and criterion, the gravest first.
void add_findings(Blocks& out, const Wording& words, const AuditResult& audit,
                  const std::string& lead = "");
/// The same for just the gaps that a remedy must keep within their limits.
void add_required_findings(Blocks& out, const Wording& words, const AuditResult& audit,
                           const std::string& lead);
/// What was checked on which people, and what the criterion protects.
void add_question(Blocks& out, const Wording& words, const std::string& subject);
/// Gaps that these rows cannot settle, and values that are undefined.
void add_unknowns(Blocks& out, const Wording& words, const AuditResult& audit);

// group_tables.cpp

/// All of a grouping's groups; in a short account, the ends of the gap and then the largest.
std::vector<std::size_t> positions_to_show(const Wording& words, const GroupingResult& grouping);
/// Says how many groups `positions_to_show` passed over, if any.
void add_groups_passed_over(Blocks& out, const Wording& words, const GroupingResult& grouping);
void add_rates(Blocks& out, const Wording& words, const AuditResult& audit,
               const GroupingResult& grouping);
/// Rates, gaps and impact ratios for each grouping; in a report, curves and strata too.
void add_groupings(Blocks& out, const Wording& words, const AuditResult& audit,
                   const std::string& lead = "");

// impact_tables.cpp

void add_impact(Blocks& out, const Wording& words, const GroupingResult& grouping);

// group_charts.cpp

void add_rate_chart(Blocks& out, const Wording& words, const GroupingResult& grouping,
                    const std::vector<Metric>& metrics);
void add_curves(Blocks& out, const Wording& words, const GroupingResult& grouping);

// required_parts.cpp

/// Rows of a table: audits of the same people, each under its name.
using NamedAudits = std::vector<std::pair<TableCell, const AuditResult*>>;

/// "gap", or "worst gap" if several are required.
std::string gap_word(const Wording& words);
/// Which required gap is an audit's worst: "race", or "equal opportunity by race".
std::string worst_gap_name(const Wording& words, const AuditResult& audit);
/// That gap's figure.
TableCell worst_gap_cell(const Wording& words, const AuditResult& audit, bool with_interval = true);
/// The tolerance that all the required gaps have; NaN if they differ.
double common_tolerance(const Wording& words, const AuditResult& audit);
/// If several gaps are required, a table of each of them in each audit. `title` heads the names.
void add_required_gaps(Blocks& out, const Wording& words, const std::string& title,
                       const NamedAudits& audits);

// objective_parts.cpp

/// What a model achieves, in a sentence, and the same without a model.
std::string objective_sentence(const Wording& words, const AuditResult& audit);
std::string no_model_sentence(const Wording& words, const AuditResult& audit);
/// Under a capacity or a limit on false positives, a table of whom each model reaches, ending with
/// a random pick. Otherwise `no_model_sentence`.
void add_objective(Blocks& out, const Wording& words, const std::string& title,
                   const NamedAudits& audits);

// change_parts.cpp

/// The same people under the baseline and under a remedy.
struct BeforeAndAfter {
  const AuditResult& before;
  const AuditResult& after;
  const ChangeResult& change;
};

/// What a change from the baseline costs, in the objective and in people.
std::vector<std::string> cost_sentences(const Wording& words, const BeforeAndAfter& remedy);
TableColumn cost_column(const Wording& words);
TableCell cost_cell(const ChangeResult& change);
/// "12 / 30": the people who gain and who lose, over all groups.
TableCell gain_and_loss_cell(const ChangeResult& change);
Highlights change_highlights(const Wording& words, const BeforeAndAfter& remedy);
void add_gains_and_losses(Blocks& out, const Wording& words, const BeforeAndAfter& remedy);

// model_parts.cpp

/// A method's own options, such as "lambda 0.03".
std::string setting_text(const MethodResult& method);
/// A sentence, after a space, if the model needs the group when it predicts.
std::string use_of_group(const Wording& words, const MethodResult& method);
/// Empty unless the model has a bar for each person.
std::string adjustment_text(const ModelResult& model);
/// The decision rule, and the features that move the score most.
void add_model(Blocks& out, const Wording& words, const ModelResult& model);

// feature_list.cpp

/// The features that were used, those that were left out and why, and any that look too good.
void add_features(Blocks& out, const Wording& words);

// learner_parts.cpp

/// What a model adds up: "prediction", "log odds of yes".
std::string raw_score_name(const Wording& words);
bool is_boosted(const StudyResult& study);
/// "a linear model", "boosted trees".
std::string learner_phrase(std::string_view learner);
/// What each learner scored, if one was chosen.
void add_learners(Blocks& out, const Wording& words);
/// The features of a model of trees, and an additive model's curves.
void add_trees(Blocks& out, const Wording& words, const ModelResult& model);

// choices.cpp

/// An empty chart of quality against the gap, whose series are the `Standing`s.
Chart frontier_chart(const Wording& words, const std::string& rows, const AuditResult& baseline);
enum class Standing { other, baseline, recommended, on_path };
void add_frontier_point(Chart& chart, const Wording& words, const std::string& name,
                        Standing standing, const AuditResult& audit);
/// What choosing a point of that chart shows: who gains and loses, and the command that fits it.
Blocks choice_panel(const Wording& words, const std::string& name, const MethodResult& method,
                    const BeforeAndAfter& remedy);

// closing.cpp

/// The row accounting; in a report also the notes, the glossary and how to repeat the run.
/// `min_cell` is 0 if the report hides nothing.
void add_closing(Blocks& out, const Wording& words, int min_cell);

/// In a short account, so many groups are listed, and so many classes.
inline constexpr std::size_t kGroupsInBrief = 12;
inline constexpr std::size_t kClassesInBrief = 6;

}  // namespace evenhand::report
