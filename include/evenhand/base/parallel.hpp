#pragma once

#include <cstddef>
#include <functional>

namespace evenhand {

/// The number of threads that the current monitor allows.
int thread_count();

/// Runs `task(0)` to `task(count - 1)`, and may be nested. If tasks throw, the exception of the
/// lowest one is rethrown, so that errors do not depend on the thread count either.
/// With `threaded` false the tasks run in order on the calling thread.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task,
                  bool threaded = true);

/// A range cut into blocks that depend on its length alone. Sums taken by block and merged in
/// order come out the same, to the last bit, on any number of threads.
class Partition {
 public:
  explicit Partition(std::size_t length, std::size_t least_size = 16384,
                     std::size_t most_blocks = 64);

  std::size_t count() const { return count_; }
  /// Calls `task(block, begin, end)` for each block, in parallel.
  void run(const std::function<void(std::size_t, std::size_t, std::size_t)>& task) const;

 private:
  std::size_t length_;
  std::size_t count_;
};

/// Calls `body(row)` for each row, in parallel. Rows must not depend on each other.
template <class Body>
void for_each_row(std::size_t rows, const Body& body) {
  Partition(rows).run([&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) body(row);
  });
}

}  // namespace evenhand
