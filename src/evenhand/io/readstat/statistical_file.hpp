#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"
#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

struct StatisticalTable {
  /// The rows, with codes and not their labels. Every kind of missing value is null.
  SharedBytes arrow_stream;
  /// One for each column.
  std::vector<ValueLabels> labels;
  Notes notes;
};

/// Reads a file of SPSS, Stata or SAS, or gives nothing if the first bytes show another format.
/// Text is in `encoding`, else in the one that the file declares, else in UTF-8.
std::optional<StatisticalTable> read_statistical_file(const Bytes& bytes,
                                                      const std::string& encoding);

}  // namespace evenhand::io
