#include <algorithm>
#include <cmath>
#include <tuple>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/batch_reader.hpp"
#include "evenhand/data/gather.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/commands/deployment.hpp"
#include "evenhand/study/commands/reasons.hpp"

namespace evenhand {
namespace {

// A batch of results. Under a capacity its decisions wait until all have been ranked.
struct Scored {
  Batch output;
  Buffer<double> margins;
  Buffer<std::uint64_t> lots;
  /// Empty if each row is one person.
  Buffer<double> people;
  InputCounts counts;

  Buffer<std::int32_t>& decisions() { return output.columns[1].codes; }
};

std::string id_for_draws(const Identifiers& ids, std::size_t row, const SavedModel& saved) {
  return saved.roles.as_stored ? ids.text(row) : ids.key(row);
}

// Each row's lot for breaking ties: a hash of its id, or else of all that the model reads.
Buffer<std::uint64_t> draw_lots(Cohort& cohort, const SavedModel& saved) {
  Buffer<std::uint64_t> lots(cohort.rows, Random(saved.model.rule.seed, "ties")());
  if (!cohort.ids.name.empty()) {
    for (std::size_t row = 0; row < cohort.rows; ++row)
      lots[row] = hash_bytes(trim(id_for_draws(cohort.ids, row, saved)), lots[row]);
    return lots;
  }
  for (const Column* column : cohort.columns()) {
    for (std::size_t row = 0; row < cohort.rows; ++row) {
      lots[row] = column->numeric ? hash_number(column->numbers[row], lots[row])
                                  : hash_bytes(column->levels[column->codes[row]].key, lots[row]);
    }
  }
  return lots;
}

Buffer<double> draw_thresholds(const Identifiers& ids, const SavedModel& saved) {
  const std::uint64_t key = Random(saved.model.rule.seed, "thresholds")();
  Buffer<double> draws(ids.size());
  for (std::size_t row = 0; row < draws.size(); ++row) {
    const std::string id = id_for_draws(ids, row, saved);
    if (trim(id).empty())
      throw RowError(row,
                     {"bad_row", "the id is empty, and this model keys each person's draw by it."});
    draws[row] = unit_interval(hash_bytes(trim(id), key));
  }
  return draws;
}

Scored score_batch(Cohort cohort, const Deployment& deployment, const Model& model,
                   const Job& job) {
  const SavedModel& saved = *job.supplied.model;
  const Grouping grouping = deployment.group(cohort);
  Subset subset(cohort, grouping, all_rows(cohort.rows));
  Scored scored{{cohort.rows}};
  const auto uncounted = std::ranges::find_if(cohort.row_weights.people,
                                              [](double count) { return std::isnan(count); });
  if (uncounted != cohort.row_weights.people.end())
    throw RowError(uncounted - cohort.row_weights.people.begin(),
                   {"bad_row", "its count is missing, and places are filled by count."});
  Buffer<double> scores = deployment.score(subset, scored.counts);

  Column decision{"decision", model.task == Task::regression};
  if (decision.numeric) {
    decision.numbers = scores;
  } else {
    for (const Class& each : saved.classes) decision.levels.push_back({each.text(), each.text()});
    const DecisionRule& rule = model.rule;
    const Buffer<double> draws =
        rule.randomized() ? draw_thresholds(cohort.ids, saved) : Buffer<double>();
    scored.margins = subset.margins(model, scores, draws, rule.capacity.has_value());
    decision.codes.resize(cohort.rows);
    for (std::size_t row = 0; row < cohort.rows; ++row)
      decision.codes[row] = scored.margins[row] >= 0 ? 1 : 0;
    if (rule.capacity) scored.lots = draw_lots(cohort, saved);
  }
  for (double& score : scores) score = rising(saved.roles, score);
  scored.output.columns.push_back({"score", true, std::move(scores)});
  scored.output.columns.push_back(std::move(decision));
  if (job.options.explain) {
    for (Column& reason : main_reasons(model, subset, Names(saved.roles)))
      scored.output.columns.push_back(std::move(reason));
  }
  scored.people = std::move(cohort.row_weights.people);
  scored.output.ids = std::move(cohort.ids);
  return scored;
}

// Fills the places by margin, then by lot, and among identical rows by a draw on their position:
// a file may well be sorted by group. Returns the places that no whole row fits into.
double award_places(std::vector<Scored>& batches, double places, std::uint64_t seed) {
  Buffer<double> margins;
  Buffer<double> people;
  for (const Scored& batch : batches) {
    append(margins, batch.margins);
    append(people, batch.people);
  }
  const double cut = last_margin(margins, people, places);
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::size_t, std::size_t>> tied;
  Random random(seed, "identical rows");
  for (std::size_t at = 0; at < batches.size(); ++at) {
    Scored& batch = batches[at];
    for (std::size_t row = 0; row < batch.output.rows; ++row) {
      batch.decisions()[row] = batch.margins[row] > cut ? 1 : 0;
      places -= batch.decisions()[row] * or_one(batch.people, row);
      if (batch.margins[row] == cut) tied.emplace_back(batch.lots[row], random(), at, row);
    }
  }
  std::ranges::sort(tied);
  for (const auto& [lot, draw, at, row] : tied) {
    if (or_one(batches[at].people, row) > places) continue;
    batches[at].decisions()[row] = 1;
    places -= or_one(batches[at].people, row);
  }
  return places;
}

void rank_people(std::vector<Scored>& batches, const Deployment& deployment,
                 const DecisionRule& rule, const Job& job, RunLog& log) {
  double people = 0;
  for (const Scored& batch : batches) people += total_weight(batch.people, batch.output.rows);
  deployment.check_places(people);
  if (people > 0 && rule.capacity->amount > 0 && rule.capacity->places(people) == 0) {
    throw InputError("no_places",
                     "A capacity of {} leaves no place among {} {}, so nobody would be selected, "
                     "whatever their score. Decide about all the candidates in one file.",
                     rule.capacity->text(), count_text(people), people == 1 ? "person" : "people");
  }
  const double left = award_places(batches, rule.capacity->places(people), rule.seed);
  if (left > 0) {
    log.note(Message("places_left",
                     "{} places stay empty, since the next row stands for more people than that. "
                     "Give each person a row to fill them.",
                     count_text(left))
                 .about_nobody());
  }
  if (const std::string& weight = job.supplied.model->roles.weight;
      has_column(job.data().names(), weight)) {
    log.note(
        Message("weights_ignored",
                "Places go to rows, whatever their weight in {}. The model's capacity and gaps are "
                "those "
                "of the population that the weights describe, and will differ on a sample of it.",
                quote(weight))
            .about_nobody());
  }
}

Roles prediction_roles(const Job& job, const Deployment& deployment) {
  const std::vector<std::string>& names = job.data().names();
  Roles roles{.score = job.roles().score, .missing = job.roles().missing, .id = job.roles().id};
  const std::string& trained_id = job.supplied.model->roles.id;
  if (roles.id.empty() && has_column(names, trained_id)) roles.id = trained_id;
  if (roles.id.empty() && deployment.model().rule.randomized()) {
    throw InputError("needs_option",
                     "This model draws lots among thresholds. Give {@id}, so that each person "
                     "always gets the same draw.");
  }
  const std::string& count = job.supplied.model->roles.count;
  if (deployment.model().rule.capacity && has_column(names, count)) roles.count = count;
  deployment.add_needed_roles(roles);
  return resolve_roles(roles, names);
}

}  // namespace

CommandOutput predict(const Job& job, RunLog& log) {
  if (!job.supplied.model)
    throw InputError(
        "needs_option",
        "predict needs {@model FILE}, as saved by fit {@output} or compare {@output}.");
  if (job.options.json && job.options.output.empty() && job.supplied.sink == nullptr) {
    throw InputError(
        "needs_option",
        "With {@json}, give {@output} too: the predictions cannot share standard output with it.");
  }
  const Deployment deployment(job, log);
  const Model model = job.options.thresholds.empty()
                          ? deployment.model()
                          : deployment.at_threshold(job.options.thresholds[0]);
  const bool ranked = model.rule.capacity.has_value();
  const BatchReader reader(job.data(), prediction_roles(job, deployment), model.inputs(),
                           BatchReader::Keep::every_row);
  const std::unique_ptr<Sink> own_sink =
      job.supplied.sink != nullptr ? nullptr : open_sink(job.options.output);
  Sink& sink = own_sink ? *own_sink : *job.supplied.sink;

  std::vector<Scored> waiting;
  InputCounts counts;
  std::size_t selected = 0;
  const auto write = [&](Scored& scored) -> InOrder {
    const std::size_t count = std::ranges::count(scored.decisions(), 1);
    return [&selected, count, rest = sink.write(std::move(scored.output))] {
      selected += count;
      rest();
    };
  };
  for_each_batch(job.data(), reader.request(), [&](Batch&& batch) -> InOrder {
    const std::size_t rows = batch.rows;
    auto scored = std::make_shared<Scored>(
        score_batch(reader.read(std::move(batch)).cohort, deployment, model, job));
    return [&, rows, scored, written = ranked ? InOrder() : write(*scored)] {
      log.rows.read += rows;
      counts.add(scored->counts);
      if (ranked) {
        waiting.push_back(std::move(*scored));
      } else {
        written();
      }
    };
  });
  if (log.rows.read == 0)
    throw InputError("too_few_rows", "{} has no rows.", job.data().facts().name);

  if (job.supplied.part_of != nullptr) {
    job.supplied.part_of->add(counts);
  } else {
    log.note(check_inputs(*job.supplied.model, counts, job.command, job.options));
  }

  if (ranked) {
    rank_people(waiting, deployment, model.rule, job, log);
    const std::size_t wave = 4 * thread_count();
    for (std::size_t first = 0; first < waiting.size(); first += wave) {
      std::vector<InOrder> writes(std::min(wave, waiting.size() - first));
      parallel_for(writes.size(), [&](std::size_t at) { writes[at] = write(waiting[first + at]); });
      for (const InOrder& each : writes) each();
    }
  }

  sink.finish();
  add_source_facts(job.data(), log.rows, log.notes);
  for (const auto& [reason, count] : log.rows.excluded)
    log.note(Message("not_scored", "Not scored: {} ({}).", reason, count).about_nobody());

  PredictResult result;
  if (model.task == Task::binary) result.selected = selected;
  return {result, job.supplied.model->classes};
}

}  // namespace evenhand
