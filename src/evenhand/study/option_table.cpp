#include <array>

#include "evenhand/base/named.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/study/option_kinds.hpp"

namespace evenhand {
namespace {

using option_kinds::Rule;

constexpr unsigned command_bit(Command command) { return 1U << static_cast<unsigned>(command); }
constexpr unsigned kExplore = command_bit(Command::explore);
constexpr unsigned kAudit = command_bit(Command::audit);
constexpr unsigned kCompare = command_bit(Command::compare);
constexpr unsigned kFrontier = command_bit(Command::frontier);
constexpr unsigned kFit = command_bit(Command::fit);
constexpr unsigned kPredict = command_bit(Command::predict);
constexpr unsigned kTrain = kCompare | kFrontier | kFit;
constexpr unsigned kJudge = kAudit | kTrain;
constexpr unsigned kStudy = kExplore | kJudge;
constexpr unsigned kAny = kStudy | kPredict;

class OptionList {
 public:
  void section(std::string_view title) { section_ = title; }

  OptionSpec& add(std::string_view name, std::string_view placeholder, unsigned commands,
                  std::string help) {
    return all.emplace_back(OptionSpec{name, placeholder, section_, std::move(help), commands});
  }

  template <class Member>
  void add(std::string_view name, std::string_view placeholder, unsigned commands, Member member,
           std::string help, const Rule& rule = {}) {
    if (!rule.choices.empty()) help += " One of: " + join(rule.choices, ", ") + ".";
    option_kinds::bind(add(name, placeholder, commands, std::move(help)), member, rule);
  }

  std::vector<OptionSpec> all;

 private:
  std::string_view section_;
};

void add_column_options(OptionList& list) {
  list.section("Columns");
  list.add("label", "COL", kStudy, &Roles::label, "The true outcome.");
  list.add("positive", "V", kStudy, &Roles::positive,
           "A label value that is the positive outcome. 0/1 and true/false need none.");
  list.add("negative", "V", kStudy, &Roles::negative,
           "A label value that is the negative outcome.");
  OptionSpec& task =
      list.add("task", "NAME", kStudy, "binary, regression, or for explore and audit multiclass.");
  static const std::vector<std::string> kTasks = {"binary", "multiclass", "regression"};
  task.set = [](Options& options, const std::string& text) {
    const std::string name = option_kinds::parse_text("task", text, {.choices = kTasks});
    options.roles.task = static_cast<Task>(std::ranges::find(kTasks, name) - kTasks.begin());
  };
  task.get = [](const Options& options) {
    return std::vector{kTasks[static_cast<int>(options.roles.task)]};
  };
  list.add("group", "COL", kStudy, &Roles::groups,
           "A column of groups. With several, their intersection is covered too.");
  list.add("remedy-group", "COL", kTrain, &Roles::remedy_groups,
           "The group columns whose intersection a remedy acts on. Needed with several.");
  list.add("bands", "COL=21,25", kStudy, &Roles::bands,
           "Cuts a numeric group column; each edge starts a band.");
  list.add("names", "COL=0:a,1:b", kStudy, &Roles::names, "Names for coded values.");
  list.add("exclude", "COL=V", kStudy, &Roles::exclude, "Leaves these rows out, and counts them.");
  list.add("feature", "COL", kStudy, &Roles::features,
           "A feature; * is a wildcard. Default: every column with no other role.");
  list.add("ignore", "COL", kStudy, &Roles::ignore,
           "A column that is not a feature; * is a wildcard.");
  list.add("categorical", "COL", kStudy, &Roles::categorical,
           "A feature whose numbers are codes; * is a wildcard.");
  list.add("weight", "COL", kStudy, &Roles::weight, "A sampling weight.");
  list.add("count", "COL", kStudy, &Roles::count,
           "The number of identical people that a row stands for.");
  list.add("id", "COL", kAny, &Roles::id,
           "A person's identifier. Rows that share one stay on one side of a split.");
  list.add("control", "COL", kStudy, &Roles::control,
           "Compares groups within each stratum of this column.");
}

void add_decision_options(OptionList& list) {
  list.section("Decisions");
  list.add("prediction", "COL", kAudit, &Roles::prediction, "The decisions to audit.");
  list.add("score", "COL", kJudge | kPredict, &Roles::score,
           "A model's scores. Remedies then post-process them, and nothing is trained.");
  list.add("model", "FILE", kAudit | kPredict, &Options::model, "A saved model.", {.path = true});
  list.add("threshold", "T", kJudge | kPredict, &Options::thresholds,
           "Positive at a score of at least T; 0.5 for probabilities. An audit takes several.");
  OptionSpec& capacity = list.add("capacity", "N|P%", kJudge | kPredict,
                                  "Selects the top N people, or P%, rounded down.");
  capacity.set = [](Options& options, const std::string& text) {
    options.method.capacity = Capacity::parse(text);
  };
  capacity.get = [](const Options& options) {
    return options.method.capacity ? std::vector{options.method.capacity->text()}
                                   : std::vector<std::string>();
  };
  OptionSpec& costs =
      list.add("costs", "FP,FN", kTrain, "The price of a false positive and of a false negative.");
  costs.set = [](Options& options, const std::string& text) {
    const std::vector<std::string> parts = split(text, ',');
    if (parts.size() != 2)
      throw InputError(
          fmt::format("--costs is {}; it must be two numbers, as in 1,5.", quote(text)));
    const auto price = [](const std::string& part) {
      return option_kinds::parse_number("costs", part, {1e-9, 1e9}, false);
    };
    options.method.costs = {price(parts[0]), price(parts[1])};
  };
  costs.get = [](const Options& options) {
    return std::vector{fmt::format("{},{}", options.method.costs.false_positive,
                                   options.method.costs.false_negative)};
  };
  list.add("explain", "", kPredict, &Options::explain,
           "Adds the three features that move each person's score most.");

  list.section("Judging");
  list.add("criterion", "NAME", kJudge, &MethodOptions::criterion,
           "The gap that matters. Default: equal_opportunity; demographic_parity without a label; "
           "mean_parity for regression.",
           {.choices = names_in(criteria())});
  list.add("tolerance", "X", kJudge, &MethodOptions::tolerance,
           "How large the gap may be; for regression, in standard deviations of the label.", {0});
  list.add("confidence", "X", kStudy, &MethodOptions::confidence, "The level of the intervals.",
           {0.5, 1, true});
  list.add("reference", "V", kJudge, &Options::references,
           "The group that impact ratios are taken against, as V or COL=V. Default: the highest.");
  list.add("scan", "", kAudit, &Options::scan,
           "Looks for the subgroups, over up to three columns, that are served worst.");
  list.add("gate", "", kAudit, &Options::gate,
           "Exits 3 if a gap exceeds the tolerance, else 4 if one is inconclusive.");
}

void add_training_options(OptionList& list) {
  list.section("Training");
  list.add("method", "NAME", kTrain, &Options::methods,
           "Default: baseline for fit, convex for frontier, and all that apply for compare.",
           {.choices = names_in(methods())});
  list.add("test-size", "F", kTrain, &Options::test_size, "The share of rows held out; 0 for none.",
           {0, 1, true});
  list.add("test", "FILE", kTrain, &Options::test, "Held-out rows, in place of a split.",
           {.path = true});
  list.add("seed", "N", kStudy, &MethodOptions::seed, "Fixes the split and every draw.",
           {0, 4294967295.0});
  list.add("folds", "K", kTrain, &MethodOptions::folds,
           "Folds for cross-validation. frontier cross-validates only if this is given.", {2, 100});
  OptionSpec& l2 =
      list.add("l2", "X|auto", kTrain,
               "The L2 strength, scikit-learn's 1/C or alpha; auto cross-validates it.");
  l2.kind = OptionSpec::Kind::number;
  l2.set = [](Options& options, const std::string& text) {
    options.method.l2 = fold(text) == "auto"
                            ? std::nullopt
                            : std::optional(option_kinds::parse_number("l2", text, {0}, false));
  };
  l2.get = [](const Options& options) {
    return std::vector{options.method.l2 ? number_text(*options.method.l2) : "auto"};
  };
  list.add("scale", "NAME", kTrain, &MethodOptions::scale, "How numeric features are scaled.",
           {.choices = {"standard", "none"}});
  list.add("group-blind", "", kCompare, &Options::group_blind,
           "Leaves out methods that need the group when they predict.");
  list.add("strength", "X", kFrontier, &Options::strengths,
           "A point of the frontier: lambda, bound, amount or weight.", {0, 1e9});
  list.add("points", "N", kFrontier, &Options::points, "How many points to place.", {2, 1000});
  list.add("alpha", "X", kFrontier, &Options::alphas,
           "A share of the unfairness left, at which to give the Price of Fairness. Default: 0.5, "
           "0.1, 0.01.",
           {0, 1});
}

void add_remedy_options(OptionList& list) {
  using Own = MethodOptions;
  list.section("Remedies");
  list.add("oversample-group", "V", kTrain, &Own::oversample_group,
           "oversample: the group to add to.");
  list.add("oversample-label", "V", kTrain, &Own::oversample_label,
           "oversample: the outcome to add to.");
  list.add(
      "oversample-by", "X", kTrain, &Own::oversample_by,
      "oversample: how much to add; 0.5 of a named cell, or else 1 of what equal base rates need.",
      {0, 100});
  list.add("oversample-noise", "X", kTrain, &Own::oversample_noise,
           "oversample: noise on fractional features, in standard deviations.", {0, 10});
  list.add("amount", "X", kTrain, &Own::amount,
           "decorrelate, repair: how far to move features; 1 unless tuned.", {0, 1});
  list.add("class-weight", "V=W", kTrain, &Own::class_weights,
           "class-weight: the weight of a label value.");
  list.add("group-weight", "V=W", kTrain, &Own::group_weights,
           "group-weight: the weight of a group.");
  list.add("penalty", "NAME", kTrain, &Own::penalty,
           "convex: hybrid unless the label is real, then group.",
           {.choices = {"individual", "group", "hybrid"}});
  list.add("lambda", "X", kTrain, &Options::lambdas,
           "convex: the penalty's strength; 1 unless tuned. frontier takes several.", {0, 1e9});
  list.add("separate", "", kTrain, &Own::separate, "convex: one model for each group.");
  list.add("flip-group", "V", kTrain, &Own::flip_group,
           "flip: the group whose decisions may turn negative.");
  list.add("flip-column", "COL", kTrain, &Own::flip_column, "flip: the column that decides it.");
  list.add("flip-quantile", "X", kTrain, &Own::flip_quantile,
           "flip: decisions turn below this quantile of the training rows.", {0, 1});
  list.add("bound", "X", kTrain, &Own::bound,
           "thresholds, constrained: the gap allowed on training rows; the tolerance unless tuned.",
           {0, 1});
  list.add("min-group", "N", kTrain, &Own::min_group,
           "thresholds, constrained: smaller groups get the common rule and stay out of the bound.",
           {1, 1e9});
  list.add("certify", "", kTrain, &Own::certify,
           "thresholds: the bound must hold for new people, at the stated confidence.");
  list.add("randomize", "", kTrain, &Own::randomize,
           "thresholds: mixes thresholds, with each draw keyed by seed and id.");
  list.add("exact", "", kTrain, &Own::exact,
           "thresholds: the best on the training rows, with no smoothing or cross-fitting.");
  list.add("floor", "X", kTrain, &Own::floor, "thresholds: no group's rate may fall below X.",
           {0, 1});
}

void add_file_options(OptionList& list) {
  list.section("Reading");
  list.add("no-header", "", kAny, &ReadOptions::no_header, "Columns are named 1, 2 and so on.");
  list.add("encoding", "NAME", kAny, &ReadOptions::encoding,
           "The code page of a file that is not Unicode, such as windows-1252.");
  list.add("sheet", "NAME", kAny, &ReadOptions::sheet,
           "The workbook's sheet. Default: the one with the named columns.");
  list.add("separator", "NAME", kAny, &ReadOptions::separator,
           "What parts the cells, where the file leaves it open.",
           {.choices = {"comma", "semicolon", "tab", "space", "pipe"}});
  list.add("decimal", "NAME", kAny, &ReadOptions::decimal,
           "The decimal mark, where the file leaves it open.", {.choices = {"point", "comma"}});

  list.section("Running");
  list.add("output", "FILE", kFit | kCompare | kPredict, &Options::output,
           "Where the model goes; for predict, the CSV or Parquet file.", {.path = true});
  list.add("report", "FILE", kStudy, &Options::report, "Also writes a report, as .html or .md.",
           {.path = true});
  list.add("min-cell", "N", kStudy, &Options::min_cell,
           "A report hides groups of fewer people than this.", {0, 1e9});
  list.add("json", "", kAny, &Options::json, "Prints the result as JSON.");
  list.add("config", "FILE", kAny, &Options::config,
           "A TOML file of options, by their long names. The command line wins.", {.path = true});
  list.add("threads", "N", kAny, &Options::threads, "0 uses every core. No result depends on it.",
           {0, 256});
}

}  // namespace

std::span<const OptionSpec> option_table() {
  static const std::vector<OptionSpec> kAll = [] {
    OptionList list;
    add_column_options(list);
    add_decision_options(list);
    add_training_options(list);
    add_remedy_options(list);
    add_file_options(list);
    return std::move(list.all);
  }();
  return kAll;
}

std::span<const CommandSpec> commands() {
  static constexpr std::array<CommandSpec, 6> kAll = {{
      {Command::explore, "explore",
       "Who is in this data, how do outcomes differ, and which columns reveal the group or leak "
       "the label?",
       "evenhand explore students.csv --label Target --positive Dropout --group Gender"},
      {Command::audit, "audit", "Do these decisions, from any model, treat groups differently?",
       "evenhand audit loans.csv --label repaid --prediction approved --group sex"},
      {Command::compare, "compare", "Which remedy should I use, and what does it cost?",
       "evenhand compare loans.csv --label repaid --group sex --tolerance 0.02 --output "
       "model.json"},
      {Command::frontier, "frontier",
       "How does one method trade accuracy for fairness, and what is the Price of Fairness?",
       "evenhand frontier loans.csv --label repaid --group sex --method convex"},
      {Command::fit, "fit", "Train one method, audit it on held-out rows, and save it.",
       "evenhand fit loans.csv --label repaid --group sex --method reweigh --output model.json"},
      {Command::predict, "predict", "Score new people with a saved model.",
       "evenhand predict applicants.csv --model model.json --id applicant --output decisions.csv"},
  }};
  return kAll;
}

}  // namespace evenhand
