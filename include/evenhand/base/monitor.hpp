#pragma once

#include <atomic>
#include <functional>
#include <string_view>

namespace evenhand {

/// A host's handle on one run: its threads, its progress and the way to stop it.
struct Monitor {
  /// 0 uses every core. No result depends on it.
  int threads = 0;
  /// Told the stage and the share of it that is done. Called from any thread, one call at a time.
  std::function<void(std::string_view stage, double done)> on_progress;
  /// May be set from any thread or from a signal handler; the run then throws `Cancelled`.
  std::atomic<bool> cancelled = false;
};

/// Puts the calling thread, and the parallel loops it starts, under `monitor`.
class MonitorScope {
 public:
  explicit MonitorScope(Monitor* monitor);
  ~MonitorScope();
  MonitorScope(const MonitorScope&) = delete;
  MonitorScope& operator=(const MonitorScope&) = delete;

 private:
  Monitor* outer_;
};

/// Null outside any scope.
Monitor* current_monitor();
void check_cancelled();
void report_progress(std::string_view stage, double done);

}  // namespace evenhand
