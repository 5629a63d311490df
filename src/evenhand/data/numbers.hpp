#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "evenhand/base/message.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand {

/// The cell's value if `mark` ('.' or ',') is the decimal mark. Understands thousands separators,
/// currency signs, percentages (12% is 0.12), accountants' brackets, and true and false as 1 and 0.
/// NaN if the cell means "missing"; nothing if it is a word.
std::optional<double> read_number(std::string_view cell, char mark);

/// Whether the cell is a number under either mark, or is missing.
bool is_any_number(std::string_view cell);

/// Whether the cell is a unit alone, such as `%`, `kg`, `EUR` or anything in brackets.
bool is_unit(std::string_view cell);

/// The mark that the option --decimal names, if it is given.
std::optional<char> decimal_mark(const std::string& option);

/// What is known of how a source writes numbers.
struct Notation {
  char mark = '.';
  /// Whether `1.234` and `1,234`, which are numbers under either mark, may be read.
  bool trusts_points = true;
  bool trusts_commas = true;
  /// Whether a cell with no point may have a decimal comma, whatever `mark` is.
  bool commas_too = false;
  /// False if it is presumed, for want of any cell that shows it.
  bool shown = false;
};

/// For formats that store numbers as numbers, where only cells of text are in doubt.
/// `usual` is as in `Source::expect_style`.
Notation typed_notation(std::optional<char> given, std::optional<NumberStyle> usual);

/// Counts the columns that show which mark is in use, by a cell such as `0,5` or `1,234.5`.
class MarkEvidence {
 public:
  void add_column(std::span<const std::string_view> cells);
  bool found() const { return for_point_ + for_comma_ > 0; }
  /// A comma as the separator implies the point, unless the cells say otherwise.
  Notation verdict(char separator, std::optional<NumberStyle> usual) const;

 private:
  std::size_t for_point_ = 0;
  std::size_t for_comma_ = 0;
};

/// Reads the numbers of one source. Thread-safe.
class NumberReader {
 public:
  /// `settle` is called at most once, when a cell first depends on the notation.
  explicit NumberReader(std::function<Notation()> settle) : settle_(std::move(settle)) {}
  explicit NumberReader(Notation notation) : settle_([notation] { return notation; }) {}

  /// As `Source::number`.
  std::optional<double> read(std::string_view cell) const;
  /// Reads cells into `out` up to the first word, and returns how many it read.
  std::size_t read_all(std::span<const std::string_view> cells, double* out,
                       NumberStyle& style) const;
  /// Why a cell of `column` that would be a number under some decimal mark was not read.
  Message explain(std::string_view cell, std::string_view column) const;

 private:
  const Notation& notation() const;

  std::function<Notation()> settle_;
  mutable std::once_flag settled_;
  mutable Notation notation_;
};

}  // namespace evenhand
