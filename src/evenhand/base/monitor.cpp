#include "evenhand/base/monitor.hpp"

#include <mutex>

#include "evenhand/base/error.hpp"

namespace evenhand {
namespace {

thread_local Monitor* active_monitor = nullptr;

}  // namespace

MonitorScope::MonitorScope(Monitor* monitor) : outer_(active_monitor) { active_monitor = monitor; }

MonitorScope::~MonitorScope() { active_monitor = outer_; }

Monitor* current_monitor() { return active_monitor; }

void check_cancelled() {
  if (active_monitor != nullptr && active_monitor->cancelled.load(std::memory_order_relaxed)) {
    throw Cancelled();
  }
}

void report_progress(std::string_view stage, double done) {
  check_cancelled();
  if (active_monitor == nullptr || !active_monitor->on_progress) return;
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  active_monitor->on_progress(stage, done);
}

}  // namespace evenhand
