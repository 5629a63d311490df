#include "evenhand/analyses/scan.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/results/from_audit.hpp"

namespace evenhand {
namespace {

// The people whose code in one column is from `first` to `last`.
struct Condition {
  std::size_t column = 0;
  std::int32_t first = 0;
  std::int32_t last = 0;

  auto operator<=>(const Condition&) const = default;
};

constexpr std::size_t kMostConditions = 3;
constexpr std::size_t kBeamWidth = 24;
constexpr std::size_t kMostTested = 5;
constexpr double kLeastPeople = 10;
// In squared standard errors: what a condition must add to be worth stating, being the best of
// many.
constexpr double kConditionPrice = 9;

// Some people of one row, and the harm done to each: 0 or 1, or a squared error.
struct Case {
  std::uint32_t row;
  double harm;
  Amount amount;
};

struct Harm {
  std::string_view metric;
  std::array<std::vector<Case>, 2> halves;
};

struct Hypothesis {
  std::vector<Condition> conditions;
  double merit = 0;
};

bool meets(const std::vector<Condition>& conditions, const std::vector<Binned>& columns,
           std::size_t row) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const std::int32_t code = columns[condition.column].codes[row];
    return code >= condition.first && code <= condition.last;
  });
}

// The share of each row's people that falls in the searching half.
Buffer<double> searching_shares(const Population& population, Codes people, std::uint64_t seed) {
  Random random(seed, "scan");
  const std::uint64_t key = random();
  Buffer<double> shares(population.rows);
  for (std::size_t row = 0; row < population.rows; ++row) {
    const double count = or_one(population.row_weights.people, row);
    shares[row] = count > 1 && people.empty()
                      ? random.binomial(static_cast<std::int64_t>(count), 0.5) / count
                      : hash_number(people.empty() ? row : people[row], key) & 1;
  }
  return shares;
}

std::vector<Harm> find_harms(const Population& population, Values decisions,
                             const std::vector<const Criterion*>& required, Values searching) {
  std::vector<Rate> rates;
  if (population.task == Task::binary) {
    for (const Criterion* criterion : required) {
      for (std::size_t at = 0; at < criterion->rates.size(); ++at) {
        if (std::ranges::count(rates, criterion->rates[at].name, &Rate::name) == 0)
          rates.push_back(criterion->benefit(at).complement());
      }
    }
    if (rates.empty()) rates.push_back(kAccuracy.complement());
  }
  std::vector<Harm> harms(std::max<std::size_t>(1, rates.size()));
  const auto add = [&](Harm& harm, std::uint32_t row, double value, double share) {
    for (const int half : {0, 1}) {
      Amount amount;
      amount.add(Amount::of(population.row_weights, row),
                 share * (half == 0 ? searching[row] : 1 - searching[row]));
      if (amount.weight > 0) harm.halves[half].push_back({row, value, amount});
    }
  };
  for (std::uint32_t row = 0; row < population.rows; ++row) {
    const double label = population.labels.empty() ? 0 : population.labels[row];
    const double error = decisions[row] - label;
    if (population.task == Task::regression) add(harms[0], row, error * error, 1);
    if (population.task == Task::multiclass) add(harms[0], row, error != 0 ? 1 : 0, 1);
    for (std::size_t at = 0; at < rates.size(); ++at) {
      for (const unsigned selected : {0, 1}) {
        const Cells cell = cells(2 * static_cast<unsigned>(label) + selected);
        if ((cell & rates[at].among) == 0) continue;
        add(harms[at], row, (cell & rates[at].hits) != 0 ? 1 : 0,
            selected == 1 ? decisions[row] : 1 - decisions[row]);
      }
    }
  }
  harms[0].metric = population.task == Task::regression ? "squared_error" : "error_rate";
  for (std::size_t at = 0; at < rates.size(); ++at) {
    if (rates[at].hits == kFnr.hits) harms[at].metric = "fnr";
    if (rates[at].hits == kUnselected) harms[at].metric = "non_selection_rate";
    if (rates[at].hits == kFpr.hits)
      harms[at].metric = rates[at].among == kSelected ? "false_discovery_rate" : "fpr";
  }
  return harms;
}

// A beam search for the subgroups whose mean harm stands most standard errors above the rest's.
class SubgroupSearch {
 public:
  SubgroupSearch(const std::vector<Case>& cases, const std::vector<Binned>& columns)
      : cases_(cases), columns_(columns) {
    for (const Case& each : cases) all_.add({each.amount, each.amount.weight * each.harm});
    for (const Case& each : cases) {
      const double deviation = each.harm - all_.harm / all_.amount.weight;
      variance_ += each.amount.weight * deviation * deviation / all_.amount.weight;
    }
  }

  std::vector<Hypothesis> run() const {
    std::vector<Hypothesis> found;
    std::vector<Hypothesis> beam(variance_ > 0 ? 1 : 0);
    for (std::size_t depth = 0; depth < kMostConditions; ++depth) {
      beam = best_refinements(beam);
      found.insert(found.end(), beam.begin(), beam.end());
    }
    // A condition chosen first was chosen without the later ones, so each is chosen again.
    for (int round = 0; round < 2; ++round) {
      keep_best(found, kMostTested);
      std::vector<Hypothesis> loosened;
      for (const Hypothesis& candidate : found) {
        for (std::size_t at = 0; at < candidate.conditions.size(); ++at) {
          auto& conditions = loosened.emplace_back(candidate).conditions;
          conditions.erase(conditions.begin() + at);
        }
      }
      for (Hypothesis& candidate : best_refinements(loosened))
        found.push_back(std::move(candidate));
    }
    keep_best(found, kMostTested);
    std::erase_if(
        found, [](const Hypothesis& candidate) { return candidate.merit < -kConditionPrice / 2; });
    return found;
  }

 private:
  struct Sum {
    Amount amount;
    double harm = 0;
    void add(const Sum& other) {
      amount.add(other.amount);
      harm += other.harm;
    }
  };

  Rows members(const Hypothesis& candidate) const {
    return rows_where(cases_.size(), [&](auto at) {
      return meets(candidate.conditions, columns_, cases_[at].row);
    });
  }

  double merit(const Sum& inside, std::size_t conditions) const {
    Amount rest = all_.amount;
    rest.add(inside.amount, -1);
    if (inside.amount.people < kLeastPeople || rest.people < kLeastPeople) return -kInfinity;
    const double excess =
        inside.harm / inside.amount.weight - (all_.harm - inside.harm) / rest.weight;
    if (!(excess > 0)) return -kInfinity;
    return excess * excess / (variance_ * (1 / inside.amount.effective() + 1 / rest.effective())) -
           kConditionPrice * conditions;
  }

  // The two best conditions on one column to add to `parent`; ranges overlap, so of them just one.
  std::vector<Hypothesis> refine(const Hypothesis& parent, const Rows& inside,
                                 std::size_t at) const {
    const Binned& column = columns_[at];
    std::vector<Sum> sums(column.size());
    for (const auto member : inside) {
      const Case& each = cases_[member];
      sums[column.codes[each.row]].add({each.amount, each.amount.weight * each.harm});
    }
    std::vector<std::pair<double, Condition>> options;
    const auto count = static_cast<std::int32_t>(sums.size());
    for (std::int32_t first = 0; first < count; ++first) {
      Sum range;
      const std::int32_t end = column.ordered && first + 1 < count ? count - 1 : first + 1;
      for (std::int32_t last = first; last < end; ++last) {
        range.add(sums[last]);
        const double value = merit(range, parent.conditions.size() + 1);
        if (std::isfinite(value)) options.push_back({-value, {at, first, last}});
      }
    }
    std::ranges::sort(options);
    options.resize(std::min<std::size_t>(options.size(), column.ordered ? 1 : 2));
    std::vector<Hypothesis> children;
    for (const auto& [negated, condition] : options) {
      Hypothesis& child = children.emplace_back(Hypothesis{parent.conditions, -negated});
      child.conditions.insert(std::ranges::upper_bound(child.conditions, condition), condition);
    }
    return children;
  }

  std::vector<Hypothesis> best_refinements(const std::vector<Hypothesis>& parents) const {
    std::vector<Hypothesis> children;
    for (const Hypothesis& parent : parents) {
      const Rows inside = members(parent);
      std::vector<std::vector<Hypothesis>> by_column(columns_.size());
      parallel_for(columns_.size(), [&](std::size_t at) {
        if (std::ranges::count(parent.conditions, at, &Condition::column) == 0)
          by_column[at] = refine(parent, inside, at);
      });
      for (const auto& some : by_column) children.insert(children.end(), some.begin(), some.end());
    }
    std::ranges::sort(children, {}, &Hypothesis::conditions);
    children.erase(std::ranges::unique(children, {}, &Hypothesis::conditions).begin(),
                   children.end());
    std::ranges::stable_sort(children, std::greater(), &Hypothesis::merit);
    children.resize(std::min(children.size(), kBeamWidth));
    return children;
  }

  // Keeps the best, passing over any that owes its merit to the people of a better one.
  void keep_best(std::vector<Hypothesis>& candidates, std::size_t most) const {
    std::ranges::stable_sort(candidates, std::greater(), &Hypothesis::merit);
    std::vector<char> taken(cases_.size());
    std::vector<Hypothesis> kept;
    for (Hypothesis& candidate : candidates) {
      if (kept.size() == most) break;
      const Rows inside = members(candidate);
      Sum fresh;
      for (const auto at : inside) {
        if (taken[at] == 0)
          fresh.add({cases_[at].amount, cases_[at].amount.weight * cases_[at].harm});
      }
      if (merit(fresh, 0) < (candidate.merit + kConditionPrice * candidate.conditions.size()) / 2)
        continue;
      for (const auto at : inside) taken[at] = 1;
      kept.push_back(std::move(candidate));
    }
    candidates = std::move(kept);
  }

  const std::vector<Case>& cases_;
  const std::vector<Binned>& columns_;
  Sum all_;
  double variance_ = 0;
};

// The mean harm outside a subgroup and inside it, in the confirming half.
struct Sides {
  Measure outside;
  Measure inside;
  /// In the denominator inside.
  double people = 0;
};

Sides measure_sides(const std::vector<Condition>& conditions, const Harm& harm,
                    const std::vector<Binned>& columns, const Population& population) {
  const bool real = population.task == Task::regression;
  Buffer<std::int32_t> persons;
  Buffer<std::int32_t> sides;
  Buffer<double> harms;
  RowWeights weights;
  std::array<MeanTally, 2> means;
  std::array<Confusion, 2> counts;
  for (const Case& each : harm.halves[1]) {
    const int side = meets(conditions, columns, each.row) ? 1 : 0;
    means[side].add(each.harm, each.amount);
    counts[side].by_cell[each.harm > 0 ? kFn : kTp].add(each.amount);
    if (population.persons.empty()) continue;
    persons.push_back(population.persons[each.row]);
    sides.push_back(side);
    harms.push_back(each.harm);
    weights.weight.push_back(each.amount.weight);
  }
  if (!persons.empty())
    std::ranges::copy(PersonCells(persons, sides).tally_means(harms, weights, 2), means.begin());

  const auto measure = [&](int side) {
    if (real) return loss_measure(harm.metric, means[side]);
    const Measure of_rows = rate_measure(kFnr, counts[side], "");
    // A person's rows are taken to be alike, and so count as one.
    const bool by_person = !persons.empty() && of_rows.defined();
    return by_person ? rate_measure(kFnr.name, of_rows.value, means[side].amount().effective())
                     : of_rows;
  };
  return {measure(0), measure(1), means[1].amount().people};
}

double people_who_meet(const std::vector<Condition>& conditions, const std::vector<Binned>& columns,
                       const Population& population) {
  std::set<std::int32_t> persons;
  double people = 0;
  for (std::size_t row = 0; row < population.rows; ++row) {
    if (!meets(conditions, columns, row)) continue;
    people += or_one(population.row_weights.people, row);
    if (!population.persons.empty()) persons.insert(population.persons[row]);
  }
  return population.persons.empty() ? people : persons.size();
}

}  // namespace

ScanResult scan_subgroups(const Population& population, Values decisions,
                          const std::vector<Binned>& columns, const Names& names,
                          const std::vector<const Criterion*>& required,
                          const AuditSettings& settings) {
  const std::vector<Harm> harms =
      find_harms(population, decisions, required,
                 searching_shares(population, population.persons, settings.seed));
  // The tail is split as if every place on the list were filled, so a lone guess gets no favour.
  const double tail = tail_for_pairs(settings.confidence, kMostTested * harms.size());
  ScanResult scan{.columns = columns.size()};
  for (const Harm& harm : harms) {
    scan.metrics.push_back(find_metric(harm.metric));
    for (const Hypothesis& guess : SubgroupSearch(harm.halves[0], columns).run()) {
      ++scan.tested;
      const auto [outside, inside, confirming_people] =
          measure_sides(guess.conditions, harm, columns, population);
      if (!inside.defined() || !outside.defined()) continue;
      const Interval excess = difference(inside.limits(tail, true), outside.limits(tail, true));
      if (!(excess.low > 0)) continue;

      ScanResult::Subgroup subgroup{.metric = scan.metrics.back(),
                                    .people = 0,
                                    .confirming_people = confirming_people,
                                    .inside = figure_of(inside.estimate(settings.confidence)),
                                    .outside = figure_of(outside.estimate(settings.confidence)),
                                    .excess = figure_of(excess)};
      subgroup.people = people_who_meet(guess.conditions, columns, population);
      std::vector<std::string> texts;
      for (const auto& [column, first, last] : guess.conditions) {
        texts.push_back(columns[column].describe(first, last, names));
        subgroup.conditions.push_back({columns[column].name, texts.back()});
      }
      subgroup.name = join(texts, " and ");
      scan.subgroups.push_back(std::move(subgroup));
    }
  }
  return scan;
}

}  // namespace evenhand
