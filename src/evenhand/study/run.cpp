#include "evenhand/study/run.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/study/job.hpp"
#include "evenhand/study/model_file.hpp"

namespace evenhand {
namespace {

void check_outputs(Command command, const Options& options, const Supplied& supplied) {
  std::vector<std::string> inputs = {options.data, options.test, options.model, options.config};
  check_output(options.output, inputs);
  check_output(options.report, inputs);
  const auto whole = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!options.report.empty() && !options.output.empty() &&
      whole(options.report) == whole(options.output)) {
    throw InputError("--output and --report name the same file.");
  }
  if (command != Command::predict && !options.output.empty() && supplied.learner &&
      !supplied.learner->can_be_saved()) {
    throw InputError("A model of your own learner cannot be saved with --output.");
  }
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
    throw InputError(fmt::format("Name the data file, as in: {}",
                                 commands()[static_cast<int>(command)].example));
  }
  check_outputs(command, options, supplied);
  if (!supplied.model && !options.model.empty()) supplied.model = load_model(options.model);

  std::vector<std::string> named = named_columns(options.roles);
  if (supplied.model) {
    for (const Input& input : supplied.model->model.inputs()) named.push_back(input.name);
    for (auto& name : named_columns(supplied.model->roles)) named.push_back(std::move(name));
  }
  std::unique_ptr<Source> data;
  std::unique_ptr<Source> test;
  if (supplied.data == nullptr)
    supplied.data = (data = open_source(options.data, options.read, named)).get();
  if (supplied.test == nullptr && !options.test.empty())
    supplied.test = (test = open_source(options.test, options.read, named)).get();

  constexpr Result (*kCommands[])(Job&) = {explore, audit, compare, frontier, fit, predict};
  Job job{command, options, std::move(supplied)};
  Result result = kCommands[static_cast<int>(command)](job);
  check_cancelled();
  if (result.model && !options.output.empty())
    write_file(options.output, model_text(*result.model));
  return result;
}

}  // namespace evenhand
