#pragma once

#include <string>
#include <utility>
#include <vector>

namespace evenhand::io {

/// One file of a partitioned table.
struct Partition {
  std::string path;
  /// The columns that its folders name, as in `year=2024/`, and their values.
  std::vector<std::pair<std::string, std::string>> keys;
};

/// The files in a folder and below it, in the order of their names, with `part-2` before
/// `part-10`. Names that start with `_` or `.` are writers' bookkeeping and are passed over.
std::vector<Partition> list_partitions(const std::string& folder);

}  // namespace evenhand::io
