#include "evenhand/base/in_order.hpp"

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <utility>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {
namespace {

class Pipeline {
 public:
  Pipeline(const std::function<OrderedTask()>& next, std::size_t window)
      : next_(next), window_(window) {}

  void work() {
    while (true) {
      std::size_t index = 0;
      Outcome outcome;
      try {
        const OrderedTask task = take(index);
        if (!task) return;
        outcome.steps = task();
      } catch (...) {
        outcome.failure = std::current_exception();
      }
      deliver(index, std::move(outcome));
    }
  }

  const std::exception_ptr& failure() const { return failure_; }

 private:
  struct Outcome {
    std::vector<std::function<void()>> steps;
    std::exception_ptr failure;
  };

  OrderedTask take(std::size_t& index) {
    const std::scoped_lock taking(taking_);
    {
      std::unique_lock lock(state_);
      advanced_.wait(lock, [&] { return failure_ || taken_ < finished_ + window_; });
      if (failure_ || exhausted_) return {};
    }
    index = taken_++;
    exhausted_ = true;  // and stays so if `next_` throws
    check_cancelled();
    OrderedTask task = next_();
    exhausted_ = !task;
    return task;
  }

  // Whoever delivers the oldest outcome also runs the steps of those that were waiting behind it.
  void deliver(std::size_t index, Outcome&& delivered) {
    std::unique_lock lock(state_);
    waiting_.emplace(index, std::move(delivered));
    while (!failure_) {
      auto node = waiting_.extract(finished_);
      if (node.empty()) return;
      lock.unlock();
      Outcome& outcome = node.mapped();
      try {
        for (std::function<void()>& step : outcome.steps) std::exchange(step, {})();
      } catch (...) {
        outcome.failure = std::current_exception();
      }
      lock.lock();
      failure_ = outcome.failure;
      ++finished_;
      advanced_.notify_all();
    }
  }

  const std::function<OrderedTask()>& next_;
  std::size_t window_;

  std::mutex taking_;
  std::size_t taken_ = 0;
  bool exhausted_ = false;

  std::mutex state_;
  std::condition_variable advanced_;
  std::map<std::size_t, Outcome> waiting_;
  std::size_t finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_order(const std::function<OrderedTask()>& next) {
  const std::size_t threads = thread_count();
  Pipeline pipeline(next, 2 * threads);
  parallel_for(threads, [&](std::size_t) { pipeline.work(); });
  if (pipeline.failure()) std::rethrow_exception(pipeline.failure());
}

}  // namespace evenhand
