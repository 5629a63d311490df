#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "evenhand/base/message.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand {

enum class ReadAs {
  /// Always words. A stored number reads as its shortest text, a boolean as `true` or `false`.
  words,
  /// Numbers if, in this batch, `Source::number` accepts every cell; otherwise words.
  numbers,
};

struct ColumnRequest {
  /// A position in `Source::names`. One column may be asked for twice.
  std::size_t column;
  ReadAs as;
};

struct Request {
  std::vector<ColumnRequest> columns;
  std::optional<std::size_t> id;
  /// For a model of format 1, which knows dates and durations as each format stores them.
  bool as_stored = false;
};

/// Consecutive rows. From a source, each column of words has one level for each distinct cell
/// that it holds, with only `Level::text` filled in; a missing cell is the empty text.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;
  Identifiers ids;
};

/// The part of a batch's work that must happen in row order, one batch at a time.
using InOrder = std::function<void()>;

/// What a source has to say about how it was read.
struct SourceFacts {
  /// The path as the user gave it, or a description such as "the table".
  std::string name;
  /// Lines that looked like rows and were not delivered, such as a totals line, by reason.
  std::vector<std::pair<std::string, std::size_t>> skipped;
  Notes notes;
};

/// The names that a statistics package keeps for the codes of one column.
struct ValueLabels {
  /// By the `value_key` of the code.
  std::map<std::string, std::string> by_code;
  /// Whether every value in the column has one, so that it holds categories.
  bool complete = false;
  /// The codes that it declares to be missing, and that a scan therefore never delivers.
  std::vector<std::string> missing;
};

/// A table that can be read any number of times, a batch at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// Trimmed. A column with no name has the empty one.
  virtual const std::vector<std::string>& names() const = 0;

  /// How many rows a scan will deliver, if that is known beforehand; else 0.
  virtual std::size_t expected_rows() const { return 0; }

  /// Calls `work` on each batch, on any thread, and then what it returns, in row order. Where
  /// batches are cut depends on the data alone, and only a few are in memory at once.
  virtual void scan(const Request& request, const std::function<InOrder(Batch&&)>& work) = 0;

  /// The cell's value by this source's way of writing numbers: NaN if it means "missing", and
  /// nothing if it is a word. Infinite values are returned as they are. Thread-safe.
  virtual std::optional<double> number(std::string_view cell) const = 0;

  /// Says, before any scan, how a model's training data wrote numbers. That settles a cell such as
  /// `1,066` where the source itself does not.
  virtual void expect_style(const NumberStyle& /*usual*/) {}

  /// Null if the column has none. A scan delivers the codes.
  virtual const ValueLabels* labels(std::size_t /*column*/) const { return nullptr; }

  /// Where the delivered row with this position stands: "line 12", or "row 11". May be slow.
  virtual std::string locate(std::size_t row) = 0;

  /// Complete after a scan.
  virtual SourceFacts facts() const = 0;

  /// A digest of the input's bytes as "algorithm:hex", or empty for a table in memory.
  virtual std::string checksum() = 0;
};

/// Takes a table of results, a batch at a time. Every batch has the same columns. Only the text of
/// a level is read, and two levels may have the same.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Thread-safe. Does the formatting, and returns the writing, to be called in row order.
  virtual InOrder write(Batch&& batch) = 0;

  /// Nothing is visible at the destination until this returns.
  virtual void finish() = 0;
};

/// The position of the column that a user named, ignoring letter case and spacing unless that
/// makes it ambiguous. `asker`, usually an option, starts the error.
std::size_t find_column(const std::vector<std::string>& names, std::string_view name,
                        const Message& asker);

bool has_column(const std::vector<std::string>& names, std::string_view name);

/// `Source::scan`, with `Level::key` filled in, labels in place of codes, and any `RowError` from
/// `work` reported as an `InputError` that names the place in the source.
void for_each_batch(Source& source, const Request& request,
                    const std::function<InOrder(Batch&&)>& work);

/// `Source::number` for a level, with `true` and `false` as 1 and 0, and a label as its code.
std::optional<double> level_number(const Level& level, const Source& source);

/// Makes a column of a batch numeric, or throws a `RowError` at its first word or infinity.
void require_numbers(Column& column, const Source& source);

}  // namespace evenhand
