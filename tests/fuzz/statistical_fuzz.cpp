// Reading files of SPSS, Stata and SAS. Each input is also tried with bytes overwritten in place,
// since these formats do not survive a shift, which most mutations make.

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/readstat/statistical_file.hpp"
#include "fuzz/fuzz.hpp"

namespace evenhand {
namespace {

void read_and_check(std::string_view content, const std::string& encoding) {
  io::Bytes bytes("data");
  bytes.append(content);
  std::optional<io::StatisticalTable> table;
  try {
    table = io::read_statistical_file(bytes, encoding);
  } catch (const InputError& error) {
    fuzz::require(std::string_view(error.what()).starts_with("data"), "a refusal names the file");
  }
  if (!table) return;
  const auto reader = arrow::ipc::RecordBatchStreamReader::Open(
                          std::make_shared<arrow::io::BufferReader>(
                              arrow::Buffer::FromString(table->arrow_stream->text(0, SIZE_MAX))))
                          .ValueOrDie();
  fuzz::require(std::ssize(table->labels) == reader->schema()->num_fields(),
                "each column has its labels");
  for (const auto& batch : *reader) {
    fuzz::require(batch.ok() && (*batch)->ValidateFull().ok(), "the stream is sound");
  }
  for (const ValueLabels& labels : table->labels) {
    fuzz::require(!labels.complete || !labels.by_code.empty(), "a complete column has labels");
    for (const auto& [code, label] : labels.by_code) {
      fuzz::require(io::is_utf8(code) && io::is_utf8(label), "labels are UTF-8");
    }
  }
}

}  // namespace
}  // namespace evenhand

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace evenhand;
  std::string content(fuzz::as_text(data, size));
  Random random(hash_bytes(content, 0), "changes");
  for (int round = 0; round < 4 && size > 0; ++round) {
    read_and_check(content, random.below(2) == 0 ? "" : "windows-1252");
    constexpr std::string_view kExtremes("\0\1\x7F\x80\xFF", 5);
    content[random.below(size)] = kExtremes[random.below(kExtremes.size())];
  }
  return 0;
}
