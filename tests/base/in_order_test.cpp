#include "evenhand/base/in_order.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/data/source.hpp"

namespace evenhand {
namespace {

// Runs numbered tasks on four threads, and adds the number of each to `order` in its step.
void run_numbered(int count, std::vector<int>& order, const std::function<void(int)>& work) {
  Monitor monitor;
  monitor.threads = 4;
  const MonitorScope scope(&monitor);
  int next = 0;
  run_in_order([&]() -> OrderedTask {
    if (next == count) return {};
    return [&, index = next++] {
      work(index);
      return std::vector<InOrder>{[&order, index] { order.push_back(index); }};
    };
  });
}

TEST(RunInOrder, KeepsTheOrderAndStaysCloseBehindASlowTask) {
  std::vector<int> order;
  std::atomic<int> started = 0;
  int started_meanwhile = 0;
  run_numbered(500, order, [&](int index) {
    ++started;
    if (index > 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    started_meanwhile = started;
  });
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
  EXPECT_LE(started_meanwhile, 8);
}

TEST(RunInOrder, ReportsTheEarliestFailureAndRunsNothingAfterIt) {
  std::vector<int> order;
  const auto fail_from_third = [](int index) {
    if (index == 2) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (index >= 2) throw Error(std::to_string(index));
  };
  EXPECT_THAT([&] { run_numbered(100, order, fail_from_third); },
              ::testing::ThrowsMessage<Error>("2"));
  EXPECT_EQ(order, (std::vector{0, 1}));
}

TEST(RunInOrder, StopsWhenCancelled) {
  std::vector<int> order;
  EXPECT_THROW(run_numbered(1000, order, [](int) { current_monitor()->cancelled = true; }),
               Cancelled);
  EXPECT_LE(order.size(), 8);
}

}  // namespace
}  // namespace evenhand
