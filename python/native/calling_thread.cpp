#include "calling_thread.hpp"

#include <nanobind/nanobind.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds kSignalInterval{25};

class CallingThread : public Monitor {
 public:
  void run(const std::function<void()>& work) {
    threads = thread_count();  // a limit set by threadpoolctl belongs to the calling thread
    const nb::object threading = nb::module_::import_("threading");
    const bool gets_signals =
        threading.attr("current_thread")().is(threading.attr("main_thread")());
    std::exception_ptr failure;
    {
      const nb::gil_scoped_release released;
      const std::jthread worker([&] {
        try {
          const MonitorScope scope(this);
          work();
        } catch (...) {
          failure = std::current_exception();
        }
        announce([&] { finished_ = true; });
      });
      serve(gets_signals);
    }
    if (raised_) std::rethrow_exception(raised_);
    if (failure) std::rethrow_exception(failure);
  }

  void ask(const std::function<void()>& call) {
    std::packaged_task<void()> task([&] { guarded(call); });
    std::future<void> answer = task.get_future();
    announce([&] { waiting_.push_back(std::move(task)); });
    answer.get();
    check_cancelled();
  }

 private:
  void announce(const std::function<void()>& change) {
    const std::scoped_lock lock(guard_);
    change();
    changed_.notify_one();
  }

  void serve(bool gets_signals) {
    while (true) {
      std::unique_lock lock(guard_);
      changed_.wait_for(lock, kSignalInterval, [&] { return finished_ || !waiting_.empty(); });
      if (finished_) return;
      auto tasks = std::exchange(waiting_, {});
      lock.unlock();
      if (tasks.empty() && !gets_signals) continue;
      const nb::gil_scoped_acquire held;
      if (!raised_ && PyErr_CheckSignals() != 0) stop(std::make_exception_ptr(nb::python_error()));
      for (auto& task : tasks) task();
    }
  }

  void guarded(const std::function<void()>& call) {
    if (raised_) return;
    try {
      call();
    } catch (const nb::python_error& error) {
      if (error.matches(nb::module_::import_("evenhand._errors").attr("Refusal")))
        throw Refusal(
            Message("learner_refused", "{}", nb::str(error.value()).c_str()).about_nobody());
      stop(std::current_exception());
    }
  }

  void stop(const std::exception_ptr& raised) {
    raised_ = raised;
    cancelled = true;
  }

  std::mutex guard_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> waiting_;
  bool finished_ = false;
  /// Used by the calling thread alone.
  std::exception_ptr raised_;
};

}  // namespace

void run_beside_python(const std::function<void()>& work) { CallingThread().run(work); }

void call_python(const std::function<void()>& call) {
  static_cast<CallingThread*>(current_monitor())->ask(call);
}

}  // namespace evenhand::python
