#include "evenhand/study/run.hpp"

#include <filesystem>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/version.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/study/job.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/options/option_values.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

// Past this many rows, reading the input again just for its checksum waits for a report.
constexpr std::size_t kRowsWorthAChecksum = 1'000'000;

void check_outputs(Command command, const Options& options, const Supplied& supplied) {
  const std::vector<std::string> inputs = {options.data, options.test, options.model,
                                           options.config};
  check_output(options.output, inputs);
  check_output(options.report, inputs);
  if (options.output.empty()) return;
  const auto whole = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!options.report.empty() && whole(options.report) == whole(options.output))
    throw InputError("conflicting_options", "{@output} and {@report} name the same file.");
  if (command != Command::predict && supplied.learner && !supplied.learner->traits().saves)
    throw InputError("cannot_save", "A model of your own learner cannot be saved with {@output}.");
}

// The columns by which a reader knows the header row, the separator and the sheet.
std::vector<std::string> expected_columns(const Options& options, const SavedModel* saved) {
  std::vector<std::string> named = named_columns(options.roles);
  if (saved == nullptr) return named;
  for (const Input& input : saved->model.inputs()) named.push_back(input.name);
  for (auto& name : named_columns(saved->roles)) named.push_back(std::move(name));
  return named;
}

TypedResult complete_result(const Job& job, RunLog log, CommandOutput& output) {
  TypedResult result{.command = std::string(command_name(job.command)),
                     .answer = std::move(output.answer),
                     .study = std::move(output.study),
                     .notes = std::move(log.notes),
                     .options = option_values(job.command, job.options)};
  result.rows.read = log.rows.read;
  result.rows.used = log.rows.used();
  for (const auto& [reason, count] : log.rows.excluded)
    result.rows.excluded.emplace_back(reason, count);
  for (const Class& each : output.classes) result.outcomes.push_back({each.values, each.name});

  result.run = {std::string(version()), job.data().facts().name, std::nullopt,
                command_line(job.command, job.options)};
  const bool worth_summing = log.rows.read <= kRowsWorthAChecksum || !job.options.report.empty();
  if (job.command != Command::predict && worth_summing) {
    if (std::string checksum = job.data().checksum(); !checksum.empty())
      result.run.checksum = std::move(checksum);
  }
  return result;
}

}  // namespace

Result run(Command command, const Options& options, Supplied supplied) {
  const struct Tidy {
    ~Tidy() { release_spare_memory(); }
  } at_the_end;
  Monitor own{options.threads};
  Monitor* monitor = current_monitor() != nullptr ? current_monitor() : &own;
  if (options.threads > 0) monitor->threads = options.threads;
  const MonitorScope scope(monitor);

  if (supplied.data == nullptr && options.data.empty()) {
    throw InputError("needs_data", "Name the data file, as in: {}",
                     commands()[static_cast<int>(command)].example);
  }
  check_outputs(command, options, supplied);
  if (!supplied.model && !options.model.empty()) supplied.model = load_model(options.model);

  const std::vector<std::string> expected = expected_columns(options, supplied.model.get());
  ReadOptions read = options.read;
  read.as_stored = supplied.model && supplied.model->roles.as_stored;
  std::unique_ptr<Source> data;
  if (supplied.data == nullptr) {
    data = open_source(options.data, read, expected);
    supplied.data = data.get();
  }
  std::unique_ptr<Source> test;
  if (supplied.test == nullptr && !options.test.empty()) {
    test = open_source(options.test, read, expected);
    supplied.test = test.get();
  }

  constexpr std::array kCommands = {explore, audit, compare, frontier, fit, predict};
  const Job job{command, resolve_options(command, options, supplied), supplied};
  RunLog log;
  CommandOutput output = kCommands[static_cast<int>(command)](job, log);
  const auto typed =
      std::make_shared<const TypedResult>(complete_result(job, std::move(log), output));
  check_cancelled();
  FileContents files;
  if (supplied.report && !options.report.empty())
    files.emplace_back(options.report, supplied.report(*typed));
  if (output.model && !options.output.empty())
    files.emplace_back(options.output, model_text(*output.model));
  write_files(files);
  return {ResultJson(typed), output.model, output.status, typed, std::move(output.models)};
}

}  // namespace evenhand
