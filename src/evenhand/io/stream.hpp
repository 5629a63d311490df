#pragma once

#include <memory>
#include <string>

#include "evenhand/data/source.hpp"

/// The Arrow C stream interface, through which data frames pass without a copy.
struct ArrowArrayStream;

namespace evenhand {

/// Takes over a stream of record batches, reads it to its end and releases it. The source keeps
/// the arrays, uncopied, until it is destroyed. `name` stands for the table in messages, and
/// `decimal` is as in `ReadOptions`, for numbers that are stored as text.
std::unique_ptr<Source> open_stream(ArrowArrayStream* stream, const std::string& name = "the table",
                                    const std::string& decimal = "");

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
