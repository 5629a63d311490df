#include "cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/wording.hpp"
#include "evenhand/report/render/plain_text.hpp"

namespace evenhand::cli {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_capable_terminal(int stream) {
  return isatty(stream) != 0 && environment("TERM") != "dumb";
}

int window_width(int stream) {
  if (const auto columns = plain_number(environment("COLUMNS")); columns && *columns >= 1)
    return static_cast<int>(std::min(*columns, 10'000.0));
  winsize window{};
  return ioctl(stream, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col
                                                                      : TerminalStyle().width;
}

// Nothing can be done about a failure to write to standard error.
void write_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

TerminalStyle output_style() {
  return {window_width(STDOUT_FILENO),
          is_capable_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty()};
}

void print_aside(std::string_view prefix, std::string_view message) {
  write_error(fmt::format("{}{}\n", prefix, report::printable_lines(message)));
}

ProgressBar::ProgressBar() {
  if (is_capable_terminal(STDERR_FILENO)) painter_ = std::thread([this] { draw_until_stopped(); });
}

ProgressBar::~ProgressBar() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  wake_.notify_one();
  if (painter_.joinable()) painter_.join();
}

void ProgressBar::update(std::string_view stage, double done) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
  done_ = done > 0 ? std::min(done, 1.0) : 0;
}

void ProgressBar::draw_until_stopped() {
  using namespace std::chrono_literals;
  constexpr int kCells = 24;
  constexpr const char* kWipe = "\r\x1b[K";
  const auto start = std::chrono::steady_clock::now();
  const auto stopped = [this] { return stopped_; };
  std::unique_lock lock(mutex_);
  if (wake_.wait_for(lock, 1s, stopped)) return;
  do {
    const std::string line =
        fmt::format("{} [{:<{}}] {:.0f}% {}s", report::capitalised(stage_),
                    std::string(static_cast<std::size_t>(done_ * kCells), '#'), kCells, 100 * done_,
                    (std::chrono::steady_clock::now() - start) / 1s);
    write_error(kWipe + line.substr(0, window_width(STDERR_FILENO) - 1));
  } while (!wake_.wait_for(lock, 100ms, stopped));
  write_error(kWipe);
}

}  // namespace evenhand::cli
