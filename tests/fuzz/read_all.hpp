#pragma once

#include <algorithm>

#include "evenhand/base/monitor.hpp"
#include "fuzz/fuzz.hpp"
#include "io/reading.hpp"

namespace evenhand::fuzz {

/// Reads a file in every way, with options taken from the bits of `choice`.
inline void read_all(std::string_view content, std::size_t choice) {
  Monitor monitor;
  monitor.threads = 1;
  const MonitorScope scope(&monitor);
  ReadOptions options{choice % 4 == 1};
  if (choice % 5 == 1) options.decimal = "comma";
  if (choice % 7 == 1) options.encoding = "windows-1252";
  std::vector<std::string> named = {"sex", "pay"};
  named.resize(choice % 3);
  try {
    const auto source = testing::source_of(content, named, options);
    const testing::TextRows words = testing::rows_of(*source);
    const SourceFacts facts = source->facts();
    require(words.size() <= content.size(), "no row comes from nowhere");
    if (!words.empty()) source->locate(words.size() - 1);
    require(testing::rows_of(*source, ReadAs::numbers).size() == words.size(),
            "each scan gives the same rows");
    require(source->facts().skipped == facts.skipped, "each scan skips the same rows");
  } catch (const InputError& error) {
    require(*error.what() != '\0', "a refusal has a reason");
  }
}

}  // namespace evenhand::fuzz
