#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/report.hpp"
#include "evenhand/results/result_json.hpp"
#include "evenhand/study/run.hpp"

namespace evenhand::cli {
namespace {

constexpr int kInterrupted = 128 + SIGINT;

Monitor monitor;

// The run unwinds at its next check. Should it be deep in one long step, the alarm ends it.
void on_interrupt(int) {
  if (monitor.cancelled.exchange(true)) return;
  std::signal(SIGALRM, [](int) { _exit(kInterrupted); });
  alarm(1);
}

Result run_with_progress(const Invocation& invocation) {
  const Options& options = invocation.options;
  const Supplied supplied{.report = [&](const TypedResult& result) {
    return render_report(result, options.report, options.min_cell);
  }};
  const bool prints_rows = invocation.command == Command::predict && options.output.empty() &&
                           isatty(STDOUT_FILENO) != 0;
  if (prints_rows) return run(invocation.command, options, supplied);
  ProgressBar bar;
  monitor.on_progress = [&](std::string_view stage, double done) { bar.update(stage, done); };
  return run(invocation.command, options, supplied);
}

int run_program(int count, const char* const* words) {
  const MonitorScope scope(&monitor);
  const auto invocation = parse_arguments(count, words);
  if (!invocation) return 0;
  const Options& options = invocation->options;
  if (!options.report.empty()) check_report_path(options.report);

  const Result result = run_with_progress(*invocation);
  monitor.on_progress = nullptr;
  const TypedResult& found = *result.typed;
  for (const Message& note : found.notes) print_aside("Note: ", report::printable(note.text()));

  if (options.json) {
    // On a terminal, escapes keep users' text harmless and leave the JSON's meaning as it is.
    const bool escaped = isatty(STDOUT_FILENO) != 0;
    write_file("-",
               result_json(found).dump(2, ' ', escaped, Json::error_handler_t::replace) + "\n");
  } else if (invocation->command != Command::predict) {
    write_file("-", render_terminal(found, output_style()));
  }
  if (result.model && !options.output.empty()) print_aside("Model: ", options.output);
  if (!options.report.empty()) print_aside("Report: ", options.report);
  return result.status;
}

}  // namespace
}  // namespace evenhand::cli

int main(int count, char** words) {
  using namespace evenhand;
  std::signal(SIGINT, cli::on_interrupt);
  try {
    return cli::run_program(count, words);
  } catch (const Cancelled&) {
    return cli::kInterrupted;
  } catch (const InputError& error) {
    cli::print_aside("evenhand: ", error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    std::fputs(
        "evenhand: out of memory. Use fewer rows, leave out columns with many categories with "
        "--ignore, or lower --threads.\n",
        stderr);
    return 1;
  } catch (const std::exception& error) {
    cli::print_aside("evenhand: ", error.what());
    return 1;
  }
}
