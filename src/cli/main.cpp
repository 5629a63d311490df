#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/study/run.hpp"

namespace {

evenhand::Monitor monitor;

int run_program(int count, const char* const* words) {
  using namespace evenhand;
  const auto invocation = cli::parse_arguments(count, words);
  if (!invocation) return 0;
  const MonitorScope scope(&monitor);
  const Result result = run(invocation->command, invocation->options);
  for (const auto& note : result.json->at("notes"))
    fmt::print(stderr, "Note: {}\n", note.get<std::string>());
  if (invocation->command != Command::predict || invocation->options.json)
    fmt::print("{}\n", result.json->dump(2));
  return result.status;
}

}  // namespace

int main(int count, char** words) {
  std::signal(SIGINT, [](int) { monitor.cancelled = true; });
  try {
    return run_program(count, words);
  } catch (const evenhand::Cancelled&) {
    return 130;
  } catch (const evenhand::InputError& error) {
    fmt::print(stderr, "evenhand: {}\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "evenhand: {}\n", error.what());
    return 1;
  }
}
