#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "evenhand/report/report.hpp"

namespace evenhand::cli {

/// The window's width, and colour only on a terminal that wants it.
TerminalStyle output_style();

/// Writes a line to standard error, with users' text in it made harmless.
void print_aside(std::string_view prefix, std::string_view message);

/// A bar on standard error, if that is a terminal, once the work has taken a second.
class ProgressBar {
 public:
  ProgressBar();
  /// Wipes the bar.
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::string_view stage, double done);

 private:
  void draw_until_stopped();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::string stage_ = "Working";
  double done_ = 0;
  bool stopped_ = false;
  std::thread painter_;
};

}  // namespace evenhand::cli
