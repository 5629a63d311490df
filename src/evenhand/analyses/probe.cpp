#include "evenhand/analyses/probe.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evenhand/analyses/signal.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kLeastInClass = 5;
constexpr std::size_t kLeastProbed = 20;

std::size_t bins_for(std::size_t rows, std::size_t rows_in_each) {
  constexpr std::size_t kMostBins = 64;
  return std::clamp<std::size_t>(rows / rows_in_each, 1, kMostBins);
}

// One bin around each number that the rows `learnt` hold, so that no edge between classes is
// missed.
Binned bin_by_nearest(const Column& column, const Rows& learnt) {
  Buffer<double> sorted = take(column.numbers, learnt);
  std::erase_if(sorted, [](double number) { return std::isnan(number); });
  sort_ascending(sorted);
  Binned binned{.ordered = true};
  for (std::size_t at = 1; at < sorted.size(); ++at) {
    if (sorted[at] != sorted[at - 1]) binned.edges.push_back(sorted[at - 1] / 2 + sorted[at] / 2);
  }
  for (const double number : column.numbers) binned.codes.push_back(band_of(number, binned.edges));
  return binned;
}

// The squared error on the test rows of a line in each bin. Words and missing numbers get a level.
double error_of_lines(const Column& column, const Binned& binned, Values target,
                      const Split& split) {
  struct Line {
    double rows = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
  };
  const auto x_of = [&](auto row) {
    return column.numeric && !std::isnan(column.numbers[row]) ? column.numbers[row] : 0.0;
  };
  std::vector<Line> lines(binned.size());
  for (const auto row : split.train) {
    Line& line = lines[binned.codes[row]];
    const double off = x_of(row) - line.x;
    line.rows += 1;
    line.x += off / line.rows;
    line.y += (target[row] - line.y) / line.rows;
    line.xx += off * (x_of(row) - line.x);
    line.xy += off * (target[row] - line.y);
  }
  double error = 0;
  for (const auto row : split.test) {
    const Line& line = lines[binned.codes[row]];
    const double slope = line.xx > 0 ? line.xy / line.xx : 0;
    error += std::pow(target[row] - line.y - slope * (x_of(row) - line.x), 2);
  }
  return error;
}

}  // namespace

void Probe::draw(const Rows& among, std::size_t most, const Rows& rows, const auto& target_at) {
  const Rows drawn = take(among, spread_sample(among.size(), most));
  Random random(0, "probe");
  bool learns = false;
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    // One of each two neighbours, at random, so that no pattern of the file falls in with a half.
    learns = at % 2 == 0 ? random.below(2) == 0 : !learns;
    (learns ? halves_.train : halves_.test).push_back(rows_.size());
    rows_.push_back(rows[drawn[at]]);
    target_.push_back(target_at(drawn[at]));
  }
}

Probe Probe::of_classes(const Rows& rows, Codes classes, std::size_t most) {
  const Rows known = rows_where(rows.size(), [&](auto at) { return classes[at] >= 0; });
  std::vector<Rows> members = rows_by_code(known, classes, std::ranges::max(classes) + 1);
  std::erase_if(members, [](const Rows& each) { return each.size() < kLeastInClass; });
  Probe probe;
  for (const Rows& each : members) {
    const std::size_t before = probe.size();
    const double number = probe.class_sizes_.size();
    probe.draw(each, std::max(kLeastProbed, most / members.size()), rows,
               [&](auto) { return number; });
    probe.class_sizes_.push_back(probe.size() - before);
  }
  return probe;
}

Probe Probe::of_numbers(const Rows& rows, Values numbers, std::size_t most) {
  Probe probe;
  probe.draw(all_rows(rows.size()), most, rows, [&](auto at) { return numbers[at]; });
  const auto [mean, deviation] = moments(probe.target_, {});
  if (!(deviation > 0)) return {};
  for (double& number : probe.target_) number = (number - mean) / deviation;
  return probe;
}

double Probe::best_figure(const Column& column, const auto& figure) const {
  if (class_sizes_.size() < 2 || size() < kLeastProbed) return kMissing;
  const Column sample = column.take(rows_);
  const Split turned{halves_.test, halves_.train};
  const Binned binned = bin_column(sample, bins_for(size(), 8));
  const double coarse = (figure(binned, halves_) + figure(binned, turned)) / 2;
  // Quantiles blur the edges between classes, and the more so the more classes there are.
  const double worth_a_closer_look = class_sizes_.size() == 2 ? 0.8 : 1.5 / class_sizes_.size();
  if (!binned.ordered || binned.exact || coarse < worth_a_closer_look) return coarse;
  return std::max(coarse, (figure(bin_by_nearest(sample, halves_.train), halves_) +
                           figure(bin_by_nearest(sample, turned.train), turned)) /
                              2);
}

double Probe::auc(const Column& column) const {
  return best_figure(column, [&](const Binned& binned, const Split& split) {
    return held_out_auc(binned, target_, {}, split).value;
  });
}

double Probe::balanced_accuracy(const Binned& column, const Split& split) const {
  // Each bin goes to the class that has the largest share of itself there; in a tie, to none.
  std::vector<double> guesses(column.size(), kMissing);
  const auto class_of = [&](auto row) { return static_cast<std::size_t>(target_[row]); };
  // Classes were drawn one after another, so the rows of each are together.
  std::vector<double> best(column.size());
  std::vector<double> counts(column.size());
  for (auto from = split.train.begin(); from != split.train.end();) {
    const std::size_t own = class_of(*from);
    const auto to =
        std::find_if(from, split.train.end(), [&](auto row) { return class_of(row) != own; });
    for (const auto row : std::span(from, to)) ++counts[column.codes[row]];
    for (const auto row : std::span(from, to)) {
      const auto bin = column.codes[row];
      const double share = std::exchange(counts[bin], 0) / class_sizes_[own];
      if (share < best[bin]) continue;
      guesses[bin] = share > best[bin] ? own : kMissing;
      best[bin] = share;
    }
    from = to;
  }
  std::vector<double> tried(class_sizes_.size());
  for (const auto row : split.test) ++tried[class_of(row)];
  double recalls = 0;
  for (const auto row : split.test) {
    if (guesses[column.codes[row]] == target_[row]) recalls += 1 / tried[class_of(row)];
  }
  return recalls / class_sizes_.size();
}

double Probe::balanced_accuracy(const Column& column) const {
  // Among few people a measurement may part the classes by luck.
  constexpr std::size_t kLeastForMeasurement = 50;
  if (column.numeric && size() < kLeastForMeasurement &&
      (class_sizes_.empty() || !bin_column(column.take(rows_), 2 * class_sizes_.size()).exact))
    return kMissing;
  return best_figure(column, [&](const Binned& binned, const Split& split) {
    return balanced_accuracy(binned, split);
  });
}

double Probe::r_squared(const Column& column) const {
  if (size() < kLeastProbed) return kMissing;
  const Column sample = column.take(rows_);
  Binned binned = bin_column(sample, bins_for(size(), 8));
  // A line needs more rows than a level does.
  constexpr std::size_t kRowsForLine = 50;
  if (binned.ordered && !binned.exact && bins_for(size(), kRowsForLine) < bins_for(size(), 8))
    binned = bin_column(sample, bins_for(size(), kRowsForLine));
  const double error = error_of_lines(sample, binned, target_, halves_) +
                       error_of_lines(sample, binned, target_, {halves_.test, halves_.train});
  return 1 - error / size();
}

}  // namespace evenhand
