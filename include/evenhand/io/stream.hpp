#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"

/// The Arrow C stream interface, through which data frames pass without a copy.
struct ArrowArrayStream;

namespace evenhand {

/// Floating-point numbers at even steps in memory, as in a column of a matrix that is stored row by
/// row. Arrow has no such layout.
struct StridedColumn {
  /// The position of the stream's column whose values these replace.
  int place;
  const void* first;
  /// Counted in numbers.
  std::ptrdiff_t step;
  /// `float` rather than `double`.
  bool single = false;
};

/// Takes over a stream of record batches, reads it to its end and releases it. The source keeps
/// the arrays, uncopied, until it is destroyed. `name` stands for the table in messages, and
/// `decimal` is as in `ReadOptions`, for numbers that are stored as text. The memory of `strided`
/// must outlive the source.
std::unique_ptr<Source> open_stream(ArrowArrayStream* stream, const std::string& name = "the table",
                                    const std::string& decimal = "",
                                    std::vector<StridedColumn> strided = {});

/// Collects results in memory, with the types that they would have in a Parquet file.
class StreamSink : public Sink {
 public:
  StreamSink();
  ~StreamSink() override;

  InOrder write(Batch&& batch) override;
  void finish() override {}

  /// Fills `out` with a stream of all that was written, which the caller must release. It may
  /// outlive the sink, and be asked for any number of times.
  void export_stream(ArrowArrayStream* out) const;

 private:
  struct Collected;
  std::unique_ptr<Collected> collected_;
};

}  // namespace evenhand
