#include "evenhand/base/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "evenhand/base/monitor.hpp"

namespace evenhand {

int thread_count() {
  const Monitor* monitor = current_monitor();
  return monitor != nullptr && monitor->threads > 0 ? monitor->threads : omp_get_max_threads();
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task, bool threaded) {
  const int threads = thread_count();
  if (count < 2 || threads < 2 || !threaded) {
    for (std::size_t index = 0; index < count; ++index) {
      check_cancelled();
      task(index);
    }
    return;
  }

  Monitor* monitor = current_monitor();
  std::atomic<std::size_t> next = 0;
  std::mutex failure_guard;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto drain = [&] {
    const MonitorScope scope(monitor);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        check_cancelled();
        task(index);
      } catch (...) {
        next = count;  // every lower index has already been taken
        const std::scoped_lock lock(failure_guard);
        if (index < first_failed) {
          first_failed = index;
          failure = std::current_exception();
        }
      }
    }
  };

  if (omp_in_parallel() != 0) {
    // Threads that have finished their share of the outer loop pick these up. A plain taskwait
// would also wait for the helpers of the loops further out.
#pragma omp taskgroup
    {
      for (std::size_t helper = 1; helper < std::min<std::size_t>(threads, count); ++helper) {
#pragma omp task default(shared)
        drain();
      }
      drain();
    }
  } else {
#pragma omp parallel num_threads(threads)
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

Partition::Partition(std::size_t length, std::size_t least_size, std::size_t most_blocks)
    : length_(length),
      count_(std::max<std::size_t>(1, std::min(length / least_size, most_blocks))) {}

void Partition::run(const std::function<void(std::size_t, std::size_t, std::size_t)>& task) const {
  parallel_for(count_, [&](std::size_t block) {
    task(block, length_ * block / count_, length_ * (block + 1) / count_);
  });
}

}  // namespace evenhand
