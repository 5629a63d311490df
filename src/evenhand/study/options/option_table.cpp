#include <fmt/core.h>
#include <algorithm>
#include <array>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/named.hpp"
#include "evenhand/metrics/criteria.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/study/options.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {
namespace {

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

// The part of `Options` that has members of `Owner`.
template <class Owner, class Whole>
auto& part_of(Whole& options) {
  if constexpr (std::is_same_v<Owner, Roles>) {
    return options.roles;
  } else if constexpr (std::is_same_v<Owner, MethodOptions>) {
    return options.method;
  } else if constexpr (std::is_same_v<Owner, ReadOptions>) {
    return options.read;
  } else {
    return options;
  }
}

class OptionList {
 public:
  void section(std::string_view title) { section_ = title; }

  /// An option whose `set` and `get` are written by hand.
  OptionSpec& add(std::string_view name, std::string_view placeholder, unsigned commands,
                  std::string help) {
    return all.emplace_back(OptionSpec{{{name, placeholder, std::move(help)}}, section_, commands});
  }

  template <class Member, class Owner>
  OptionSpec& add(std::string_view name, std::string_view placeholder, unsigned commands,
                  Member Owner::* member, std::string help, const OptionRule& rule = {}) {
    return add(member_option(name, placeholder, member, std::move(help), rule), commands,
               [](auto& options) -> auto& { return part_of<Owner>(options); });
  }

  /// An option of the part of `Options` that `part` gives.
  template <class Owner, class Part>
  OptionSpec& add(const Option<Owner>& option, unsigned commands, Part part) {
    OptionSpec& spec = all.emplace_back(OptionSpec{{option}, section_, commands});
    spec.set = [part, set = option.set](Options& options, const std::string& text) {
      set(part(options), text);
    };
    spec.get = [part, get = option.get](const Options& options) { return get(part(options)); };
    return spec;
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
    const std::string name = parse_text("task", text, {.choices = kTasks});
    options.roles.task = static_cast<Task>(std::ranges::find(kTasks, name) - kTasks.begin());
  };
  task.get = [](const Options& options) {
    return std::vector{kTasks[static_cast<int>(options.roles.task)]};
  };
  list.add("group", "COL", kStudy, &Roles::groups,
           "A column of groups. With several, their intersection is covered too.");
  list.add("remedy-group", "COL", kTrain, &Roles::remedy_groups,
           "The group columns whose intersection a remedy acts on. Without it, a remedy must hold "
           "for each.");
  list.add("bands", "COL=21,25", kStudy, &Roles::bands,
           "Cuts a numeric group column; each edge starts a band.");
  list.add("names", "COL=0:a,1:b", kStudy, &Roles::names,
           "Names for coded values. Values that get one name are one group.",
           {.mention = GroupMention::names});
  list.add("exclude", "COL=V", kStudy, &Roles::exclude, "Leaves these rows out, and counts them.");
  list.add("only", "COL=V", kStudy, &Roles::only, "Keeps these rows, and counts the others.");
  list.add("unknown", "COL=V", kStudy, &Roles::unknown,
           "A group value that means not known, as an empty cell does.",
           {.mention = GroupMention::value});
  list.add("feature", "COL", kStudy, &Roles::features,
           "A feature; * is a wildcard. Default: every column with no other role, less ids, dates "
           "and copies of a group.");
  list.add("ignore", "COL", kStudy, &Roles::ignore,
           "A column that is not a feature; * is a wildcard.");
  list.add("categorical", "COL", kStudy, &Roles::categorical,
           "A feature whose numbers are codes; * is a wildcard.");
  list.add("missing", "V", kAny, &Roles::missing,
           "A value that means missing: in every feature, or as COL=V in one column.");
  list.add("weight", "COL", kStudy, &Roles::weight, "A sampling weight.");
  list.add("count", "COL", kStudy, &Roles::count,
           "The number of identical people that a row stands for.");
  list.add(
      "id", "COL", kAny, &Roles::id,
      "A person's identifier. Rows that share one are one person in intervals, counts and splits.");
  list.add(
      "control", "COL", kStudy, &Roles::controls,
      "Compares groups within each stratum of this column; with several, of their intersection.");
}

void add_criterion_option(OptionList& list) {
  OptionSpec& option = list.add(
      "criterion", "NAME", kJudge, &MethodOptions::further_criteria,
      "A gap that matters; several must all hold. Default: equal_opportunity; demographic_parity "
      "without a label; mean_parity for regression.",
      {.choices = names_in(criteria())});
  option.get = [](const Options& options) {
    std::vector<std::string> names = options.method.further_criteria;
    if (!options.method.criterion.empty()) names.insert(names.begin(), options.method.criterion);
    return names;
  };
  option.set = [rule = option.rule, get = option.get](Options& options, const std::string& text) {
    const std::string name = parse_text("criterion", text, rule);
    if (options.method.criterion.empty()) options.method.criterion = name;
    if (std::ranges::count(get(options), name) == 0)
      options.method.further_criteria.push_back(name);
  };
}

void add_own_limit_option(OptionList& list, std::string_view name, std::string_view placeholder,
                          std::vector<OwnLimit> MethodOptions::* limits, double most,
                          std::string help) {
  OptionSpec& option = list.add(name, placeholder, kJudge, std::move(help));
  option.repeated = true;
  option.set = [=](Options& options, const std::string& text) {
    (options.method.*limits).push_back(OwnLimit::parse(name, text, most));
  };
  option.get = [=](const Options& options) {
    std::vector<std::string> texts;
    for (const OwnLimit& limit : options.method.*limits) texts.push_back(limit.text());
    return texts;
  };
}

void add_decision_options(OptionList& list) {
  list.section("Decisions");
  list.add("prediction", "COL", kAudit, &Roles::prediction, "The decisions to audit.");
  list.add("score", "COL", kJudge | kPredict, &Roles::score,
           "A model's scores. Remedies then post-process them, and nothing is trained.");
  list.add("lower-is-positive", "", kJudge, &Roles::lower_is_positive,
           "A low score means the positive outcome, at or below the threshold.");
  list.add("model", "FILE", kAudit | kPredict, &Options::model, "A saved model.", {.path = true});
  list.add("threshold", "T", kJudge | kPredict, &Options::thresholds,
           "Positive at a score of at least T; 0.5 for probabilities. An audit takes several.")
      .repeats_in = kAudit;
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
      throw InputError("bad_option_value", "{@costs} is {}; it must be two numbers, as in 1,5.",
                       quote(text));
    const auto price = [](const std::string& part) {
      return parse_number("costs", part, {1e-9, 1e9}, false);
    };
    options.method.costs = {price(parts[0]), price(parts[1])};
  };
  costs.get = [](const Options& options) {
    return std::vector{fmt::format("{},{}", options.method.costs.false_positive,
                                   options.method.costs.false_negative)};
  };
  list.add("trust", "COL", kAudit | kPredict, &Options::trusted,
           "A column that a model should score, though it looks unlike its training data.");
  list.add("objective", "NAME", kTrain, &MethodOptions::objective,
           "What to make best. Default: accuracy. recall needs a capacity or a limit on false "
           "positives.",
           {.choices = {"accuracy", "balanced_accuracy", "recall"}});
  list.add("max-fpr", "X", kTrain, &MethodOptions::max_fpr,
           "The most that the false positive rate of everybody may be.", {0, 1});
  list.add("explain", "", kPredict, &Options::explain,
           "Adds the three features that move each person's score most.");

  list.section("Judging");
  add_criterion_option(list);
  OptionSpec& tolerance = list.add(
      "tolerance", "X", kJudge, &MethodOptions::tolerance,
      "How large the difference may be; for regression, in standard deviations of the label.", {0});
  tolerance.set = [set = tolerance.set](Options& options, const std::string& text) {
    set(options, text);
    options.method.tolerance_given = true;
  };
  tolerance.get = [get = tolerance.get](const Options& options) {
    const bool replaced = options.method.gives_a_ratio() && !options.method.tolerance_given;
    return replaced ? std::vector<std::string>() : get(options);
  };
  list.add("ratio", "R", kJudge, &MethodOptions::ratio,
           "The least that the lowest rate may be of the highest. Unless given, 0.8 applies beside "
           "the tolerance. 0 turns it off; any other replaces the default tolerance.",
           {0, 1});
  add_own_limit_option(list, "tolerance-for", "NAME=X", &MethodOptions::own_tolerances, kInfinity,
                       "The tolerance of one group column, one criterion, or COL:criterion.");
  add_own_limit_option(list, "ratio-for", "NAME=R", &MethodOptions::own_ratios, 1,
                       "The ratio of one group column, one criterion, or COL:criterion.");
  list.add(
      "min-group", "N", kJudge, &MethodOptions::min_group,
      "A group with fewer people in a rate's denominator is shown, but is in no gap and no bound.",
      {1, 1e9});
  list.add("effect", "NAME", kJudge, &MethodOptions::effect,
           "What a positive decision does to the person.", {.choices = {"helps", "harms"}});
  list.add("protect", "COL=V", kJudge, &Roles::protect,
           "Only a gap against these groups counts. It needs an effect.",
           {.mention = GroupMention::value});
  list.add("confidence", "X", kStudy, &MethodOptions::confidence, "The level of the intervals.",
           {0.5, 1, true});
  list.add("reference", "V", kJudge, &Options::references,
           "The group that impact ratios are taken against, as V or COL=V. Default: the highest "
           "that is judged.",
           {.mention = GroupMention::value});
  list.add("scan", "", kAudit, &Options::scan,
           "Looks for the subgroups, over up to three columns, that are served worst.");
  list.add("gate", "", kAudit, &Options::gate,
           "Exits 3 if a gap exceeds a limit, else 4 if one is inconclusive.");
}

void add_learner_options(OptionList& list) {
  std::vector<std::string> names;
  for (const auto& learner : learners()) names.emplace_back(learner->name());
  names.emplace_back(kAutoLearner);
  list.add("learner", "NAME", kTrain, &Options::learner,
           "What is trained. auto takes the simplest that cross-validation cannot tell from the "
           "best. Default: auto for compare, else linear.",
           {.choices = names});
  for (const auto& learner : learners()) {
    for (const OwnOption& option : learner->options()) {
      if (std::ranges::count(list.all, option.name, &OptionSpec::name) == 0)
        list.add(option, kTrain, [](auto& options) -> auto& { return options.method.learner; });
    }
  }
}

void add_training_options(OptionList& list) {
  list.section("Training");
  list.add("method", "NAME", kTrain, &Options::methods,
           "Default: baseline for fit, convex for frontier, and all that apply for compare.",
           {.choices = names_in(methods())})
      .repeats_in = kCompare;
  list.add("test-size", "F", kTrain, &Options::test_size, "The share of rows held out; 0 for none.",
           {0, 1, true});
  list.add("test", "FILE", kTrain, &Options::test, "Held-out rows, in place of a split.",
           {.path = true});
  list.add("time", "COL", kTrain, &Roles::time,
           "Dates or numbers. Holds out the latest rows, and cross-validates forward in time.");
  list.add("seed", "N", kStudy, &MethodOptions::seed, "Fixes the split and every draw.",
           {0, 4294967295.0});
  list.add("folds", "K", kTrain, &MethodOptions::folds,
           "Folds for cross-validation; with trees, 2 from 100,000 training rows on. frontier "
           "cross-validates only if this is given.",
           {2, 100});
  add_learner_options(list);
  list.add(
      "group-blind", "", kCompare, &Options::group_blind,
      "Leaves out methods that need the group when they predict, and default features that are "
      "named for a protected trait.");
  list.add("strength", "X", kFrontier, &Options::strengths,
           "A point of the frontier: lambda, bound, amount or weight.", {0, 1e9});
  list.add("points", "N", kFrontier, &Options::points, "How many points to place.", {2, 1000});
  list.add("alpha", "X", kFrontier, &Options::alphas,
           "A share of the unfairness left, at which to give the Price of Fairness. Default: 0.5, "
           "0.1, 0.01.",
           {0, 1});
}

void add_remedy_options(OptionList& list) {
  list.section("Remedies");
  for (const Method& method : methods()) {
    for (const OwnOption& option : method.options) {
      // One that methods share stands with the last of them.
      std::erase_if(list.all, [&](const OptionSpec& known) { return known.name == option.name; });
      OptionSpec& spec =
          list.add(option, kTrain, [](auto& options) -> auto& { return options.method.own; });
      // Several strengths are the points of a frontier.
      if (option.name == method.strength.option && option.kind == OptionInfo::Kind::number)
        spec.repeats_in = kFrontier;
    }
  }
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
}

void add_incidental_options(OptionList& list) {
  list.section("Running");
  const std::size_t first = list.all.size();
  list.add("output", "FILE", kFit | kCompare | kPredict, &Options::output,
           "Where the model goes; for predict, the CSV or Parquet file.", {.path = true});
  list.add("report", "FILE", kStudy, &Options::report, "Also writes a report, as .html or .md.",
           {.path = true});
  list.add("min-cell", "N", kStudy, &Options::min_cell,
           "Neither a report nor a model holds a figure that rests on fewer people.", {0, 1e9});
  list.add("json", "", kAny, &Options::json, "Prints the result as JSON.");
  list.add("config", "FILE", kAny, &Options::config,
           "A TOML file of options, by their long names. The command line wins.", {.path = true});
  list.add("threads", "N", kAny, &Options::threads, "0 uses every core. No result depends on it.",
           {0, 256});
  for (OptionSpec& option : std::span(list.all).subspan(first))
    option.incidental = option.name != "min-cell";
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
    add_incidental_options(list);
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
