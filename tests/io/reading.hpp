#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/formats.hpp"

namespace evenhand::testing {

using TextRows = std::vector<std::vector<std::string>>;

inline std::unique_ptr<Source> source_of(std::string_view content,
                                         const std::vector<std::string>& named = {},
                                         const ReadOptions& options = {}) {
  const auto bytes = std::make_shared<io::Bytes>("data");
  bytes->append(content);
  return io::open_file({"data", options, named, bytes});
}

/// Every cell as text. A number that was read as one gives its shortest text.
inline TextRows rows_of(Source& source, ReadAs as = ReadAs::words) {
  Request request;
  for (std::size_t column = 0; column < source.names().size(); ++column) {
    request.columns.push_back({column, as});
  }
  TextRows rows;
  source.scan(request, [&](Batch&& read) -> InOrder {
    return [&rows, batch = std::move(read)] {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        auto& cells = rows.emplace_back();
        for (const Column& column : batch.columns) {
          cells.push_back(column.numeric ? number_text(column.numbers[row])
                                         : column.levels[column.codes[row]].text);
        }
      }
    };
  });
  return rows;
}

}  // namespace evenhand::testing
