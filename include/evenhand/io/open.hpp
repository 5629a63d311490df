#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"

namespace evenhand {

/// How to read a file, where it does not say so itself. Empty means not given.
struct ReadOptions {
  bool no_header = false;
  std::string encoding;
  std::string sheet;
  /// "comma", "semicolon", "tab", "space" or "pipe".
  std::string separator;
  /// "point" or "comma".
  std::string decimal;
  /// As in `Request`.
  bool as_stored = false;
};

/// Opens a file or a folder of parts; "-" is standard input. `named` are the columns that
/// the user named: the header row, the separator and the sheet are those that hold most of them.
std::unique_ptr<Source> open_source(const std::string& path, const ReadOptions& options,
                                    const std::vector<std::string>& named);

/// Parquet or TSV if the path ends so, else CSV. The empty path is standard output.
std::unique_ptr<Sink> open_sink(const std::string& path);

}  // namespace evenhand
