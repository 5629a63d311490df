#include "evenhand/metrics/scan.hpp"

#include <algorithm>
#include <array>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"

namespace evenhand {
namespace {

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

struct Candidate {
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
Buffer<double> searching_shares(const Subjects& subjects, Codes people, std::uint64_t seed) {
  Random random(seed, "scan");
  const std::uint64_t key = random();
  Buffer<double> shares(subjects.rows);
  for (std::size_t row = 0; row < subjects.rows; ++row) {
    const double count = or_one(subjects.mass.people, row);
    shares[row] = count > 1 && people.empty()
                      ? random.binomial(static_cast<std::int64_t>(count), 0.5) / count
                      : hash_number(people.empty() ? row : people[row], key) & 1;
  }
  return shares;
}

std::vector<Harm> find_harms(const Subjects& subjects, Values decisions, const Criterion& criterion,
                             Values searching) {
  std::vector<Rate> rates;
  if (subjects.task == Task::binary) {
    for (std::size_t at = 0; at < criterion.rates.size(); ++at)
      rates.push_back(criterion.benefit(at).complement());
    if (rates.empty()) rates.push_back(kAccuracy.complement());
  }
  std::vector<Harm> harms(std::max<std::size_t>(1, rates.size()));
  const auto add = [&](Harm& harm, std::uint32_t row, double value, double share) {
    for (const int half : {0, 1}) {
      Amount amount;
      amount.add(Amount::of(subjects.mass, row),
                 share * (half == 0 ? searching[row] : 1 - searching[row]));
      if (amount.weight > 0) harm.halves[half].push_back({row, value, amount});
    }
  };
  for (std::uint32_t row = 0; row < subjects.rows; ++row) {
    const double label = subjects.labels.empty() ? 0 : subjects.labels[row];
    const double error = decisions[row] - label;
    if (subjects.task == Task::regression) add(harms[0], row, error * error, 1);
    if (subjects.task == Task::multiclass) add(harms[0], row, error != 0 ? 1 : 0, 1);
    for (std::size_t at = 0; at < rates.size(); ++at) {
      for (const unsigned selected : {0, 1}) {
        const Cells cell = cells(2 * static_cast<unsigned>(label) + selected);
        if ((cell & rates[at].among) == 0) continue;
        add(harms[at], row, (cell & rates[at].hits) != 0 ? 1 : 0,
            selected == 1 ? decisions[row] : 1 - decisions[row]);
      }
    }
  }
  harms[0].metric = subjects.task == Task::regression ? "squared_error" : "error_rate";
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

  std::vector<Candidate> run() const {
    std::vector<Candidate> found;
    std::vector<Candidate> beam(variance_ > 0 ? 1 : 0);
    for (std::size_t depth = 0; depth < kMostConditions; ++depth) {
      beam = best_refinements(beam);
      found.insert(found.end(), beam.begin(), beam.end());
    }
    // A condition chosen first was chosen without the later ones, so each is chosen again.
    for (int round = 0; round < 2; ++round) {
      keep_best(found, kMostTested);
      std::vector<Candidate> loosened;
      for (const Candidate& candidate : found) {
        for (std::size_t at = 0; at < candidate.conditions.size(); ++at) {
          auto& conditions = loosened.emplace_back(candidate).conditions;
          conditions.erase(conditions.begin() + at);
        }
      }
      for (Candidate& candidate : best_refinements(loosened)) found.push_back(std::move(candidate));
    }
    keep_best(found, kMostTested);
    std::erase_if(
        found, [](const Candidate& candidate) { return candidate.merit < -kConditionPrice / 2; });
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

  Rows members(const Candidate& candidate) const {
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
  std::vector<Candidate> refine(const Candidate& parent, const Rows& inside, std::size_t at) const {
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
    std::vector<Candidate> children;
    for (const auto& [negated, condition] : options) {
      Candidate& child = children.emplace_back(Candidate{parent.conditions, -negated});
      child.conditions.insert(std::ranges::upper_bound(child.conditions, condition), condition);
    }
    return children;
  }

  std::vector<Candidate> best_refinements(const std::vector<Candidate>& parents) const {
    std::vector<Candidate> children;
    for (const Candidate& parent : parents) {
      const Rows inside = members(parent);
      std::vector<std::vector<Candidate>> by_column(columns_.size());
      parallel_for(columns_.size(), [&](std::size_t at) {
        if (std::ranges::count(parent.conditions, at, &Condition::column) == 0)
          by_column[at] = refine(parent, inside, at);
      });
      for (const auto& some : by_column) children.insert(children.end(), some.begin(), some.end());
    }
    std::ranges::sort(children, {}, &Candidate::conditions);
    children.erase(std::ranges::unique(children, {}, &Candidate::conditions).begin(),
                   children.end());
    std::ranges::stable_sort(children, std::greater(), &Candidate::merit);
    children.resize(std::min(children.size(), kBeamWidth));
    return children;
  }

  // Keeps the best, passing over any that owes its merit to the people of a better one.
  void keep_best(std::vector<Candidate>& candidates, std::size_t most) const {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);
    std::vector<char> taken(cases_.size());
    std::vector<Candidate> kept;
    for (Candidate& candidate : candidates) {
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

// The mean harm outside the subgroup and inside it, in the confirming half.
std::array<Measure, 2> measure_sides(Finding& finding, const Harm& harm,
                                     const std::vector<Binned>& columns, bool real) {
  std::array<MeanTally, 2> means;
  std::array<Confusion, 2> counts;
  for (const Case& each : harm.halves[1]) {
    const int side = meets(finding.conditions, columns, each.row) ? 1 : 0;
    means[side].add(each.harm, each.amount);
    counts[side].by_cell[each.harm > 0 ? kFn : kTp].add(each.amount);
  }
  finding.confirming_people = means[1].amount().people;
  const auto measure = [&](int side) {
    return real ? loss_measure(harm.metric, means[side]) : rate_measure(kFnr, counts[side], "");
  };
  return {measure(0), measure(1)};
}

}  // namespace

Scan scan_subgroups(const Subjects& subjects, Values decisions, const std::vector<Binned>& columns,
                    Codes people, const Criterion& criterion, const AuditSettings& settings) {
  const std::vector<Harm> harms =
      find_harms(subjects, decisions, criterion, searching_shares(subjects, people, settings.seed));
  Scan scan;
  std::vector<std::vector<Candidate>> candidates;
  for (const Harm& harm : harms) {
    scan.metrics.push_back(harm.metric);
    scan.tested += candidates.emplace_back(SubgroupSearch(harm.halves[0], columns).run()).size();
  }
  // The tail is split as if every place on the list were filled, so a lone guess gets no favour.
  const double tail = tail_for_pairs(settings.confidence, kMostTested * harms.size());
  for (std::size_t at = 0; at < harms.size(); ++at) {
    for (const Candidate& candidate : candidates[at]) {
      Finding finding{candidate.conditions, harms[at].metric};
      const auto [outside, inside] =
          measure_sides(finding, harms[at], columns, subjects.task == Task::regression);
      if (!inside.defined() || !outside.defined()) continue;
      finding.excess = difference(inside.limits(tail, true), outside.limits(tail, true));
      if (!(finding.excess.low > 0)) continue;
      finding.inside = inside.estimate(settings.confidence);
      finding.outside = outside.estimate(settings.confidence);
      for (std::size_t row = 0; row < subjects.rows; ++row) {
        if (meets(finding.conditions, columns, row))
          finding.people += or_one(subjects.mass.people, row);
      }
      scan.confirmed.push_back(std::move(finding));
    }
  }
  return scan;
}

}  // namespace evenhand
