#pragma once

#include <fmt/core.h>

#include <string>

#include "evenhand/base/random.hpp"
#include "evenhand/study/run.hpp"
#include "io/reading.hpp"

namespace evenhand::testing {

/// A table in which the feature x, the score s and the labels y and real depend on the group g.
/// Its last `rare` people are in a group of their own, "Zyxwv".
inline std::string people_csv(int rows, int rare = 0) {
  Random random(1, "people");
  std::string text = "g,h,x,z,kind,s,y,real\n";
  for (int row = 0; row < rows; ++row) {
    const bool second = random.uniform() < 0.4;
    const double x = random.normal() + (second ? 0.8 : 0);
    const bool red = random.uniform() < 0.3;
    const double signal = 1.3 * x + (red ? 1 : 0) - 0.6;
    std::string group = second ? "men" : "women";
    if (row >= rows - rare) group = "Zyxwv";
    const std::string z = row % 17 == 0 ? "" : std::to_string(random.below(50));
    const double noisy = signal + 1.5 * random.normal();
    text += fmt::format("{},{},{:.3f},{},{},{:.3f},{},{:.2f}\n", group,
                        row % 3 == 0 ? "old" : "young", x, z, red ? "red" : "blue",
                        1 / (1 + std::exp(-signal)), noisy > 0 ? 1 : 0, 10 + noisy);
  }
  return text;
}

inline Result run_on(const std::string& csv, Command command, const Settings& settings,
                     std::shared_ptr<const SavedModel> model = nullptr) {
  const auto source = source_of(csv);
  return run(command, make_options(command, settings),
             {.data = source.get(), .model = std::move(model)});
}

}  // namespace evenhand::testing
