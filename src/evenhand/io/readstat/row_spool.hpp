#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// Writes cells, given row by row, as an Arrow stream in batches of modest size.
class RowSpool {
 public:
  /// Times are in microseconds.
  enum class Type { int32, float32, float64, text, date32, timestamp, duration };

  /// The stream takes the name of `origin`, whose size limits its own.
  explicit RowSpool(const Bytes& origin);

  /// All columns come before any cell.
  void add_column(std::string_view name, Type type);

  /// `Number` is what Arrow stores for the column's type.
  template <class Number>
  void add_number(Number number) {
    add_cell({reinterpret_cast<const char*>(&number), sizeof number}, true);
  }
  void add_text(std::string_view text) { add_cell(text, true); }
  void add_null();

  /// The column that takes the next cell.
  std::size_t column() const { return column_; }
  /// Those that are whole.
  std::size_t rows() const { return written_rows_ + held_rows_; }

  SharedBytes finish();

 private:
  struct Held {
    std::string name;
    Type type;
    std::string valid;
    std::string values;
    std::vector<std::int32_t> offsets = {0};
  };

  void add_cell(std::string_view bytes, bool valid);
  void write_batch();

  const Bytes& origin_;
  std::shared_ptr<Bytes> stream_;
  std::vector<Held> columns_;
  std::size_t column_ = 0;
  std::size_t held_rows_ = 0;
  std::size_t written_rows_ = 0;
  std::size_t row_size_ = 0;
  std::size_t held_size_ = 0;
  std::size_t written_size_ = 0;
};

}  // namespace evenhand::io
