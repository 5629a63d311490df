#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>

#include <algorithm>
#include <array>
#include <map>

#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

struct ParquetFile {
  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;

  /// Unless `streamed`, each column of a row group is held whole, as it is stored.
  std::unique_ptr<parquet::arrow::FileReader> reader(parquet::ArrowReaderProperties properties,
                                                     bool streamed) const {
    parquet::ReaderProperties pages(memory_pool());
    if (streamed) pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    properties.set_pre_buffer(false);
    properties.set_use_threads(false);
    // In nanoseconds, Spark's timestamps wrap around outside the years 1677 to 2262.
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    require_ok(builder.Open(bytes, pages, metadata));
    return value_of(builder.memory_pool(memory_pool())->properties(properties)->Build());
  }
};

bool is_all_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.has_dictionary_page() &&
         std::ranges::none_of(chunk.encoding_stats(), [](auto pages) {
           return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
                  pages.encoding != parquet::Encoding::RLE_DICTIONARY &&
                  pages.encoding != parquet::Encoding::PLAIN_DICTIONARY;
         });
}

// Decodes some columns of one row group, a batch at a time.
class RowGroupBatches {
 public:
  struct Arrays {
    std::size_t rows = 0;
    /// A nested column is not among them.
    std::map<std::size_t, ArrayPointer> by_place;
  };

  RowGroupBatches(const ParquetFile& file, int group, const std::vector<int>& places,
                  std::size_t rows_in_batch)
      : rows_in_batch_(rows_in_batch) {
    const auto metadata = file.metadata->RowGroup(group);
    left_ = metadata->num_rows();
    parquet::ArrowReaderProperties properties;
    properties.set_batch_size(static_cast<std::int64_t>(rows_in_batch));
    const parquet::SchemaDescriptor& schema = *file.metadata->schema();
    std::size_t packed = 0;
    std::size_t unpacked = 0;
    for (const int place : places) {
      const auto& node = *schema.group_node()->field(place);
      if (!node.is_primitive() || node.is_repeated()) continue;
      const int leaf = schema.ColumnIndex(node);
      const auto chunk = metadata->ColumnChunk(leaf);
      properties.set_read_dictionary(leaf, is_all_dictionary(*chunk));
      // Arrow's stream buffer grows without end on small pages, so only bulky columns use it.
      Decoder& decoder = decoders_[chunk->total_compressed_size() / 2 > left_ ? 1 : 0];
      decoder.leaves.push_back(leaf);
      decoder.places.push_back(place);
      packed += chunk->total_compressed_size();
      unpacked += chunk->total_uncompressed_size();
    }
    if (unpacked > most_unpacked(packed))
      throw ArrowError("a row group unpacks to more than the limit on unpacked size.");
    for (Decoder& decoder : decoders_) {
      if (decoder.leaves.empty()) continue;
      decoder.file = file.reader(properties, &decoder == &decoders_[1]);
      decoder.batches = value_of(decoder.file->GetRecordBatchReader({group}, decoder.leaves));
    }
  }

  bool finished() const { return left_ <= 0; }

  Arrays next() {
    Arrays arrays{std::min<std::size_t>(left_, rows_in_batch_)};
    for (const Decoder& decoder : decoders_) {
      if (!decoder.batches) continue;
      const auto batch = value_of(decoder.batches->Next());
      if (!batch || std::cmp_not_equal(batch->num_rows(), arrays.rows))
        throw ArrowError("it misstates its number of rows.");
      require_ok(batch->Validate());
      for (int i = 0; i < batch->num_columns(); ++i)
        arrays.by_place[decoder.places[i]] = batch->column(i);
    }
    left_ -= static_cast<std::int64_t>(arrays.rows);
    return arrays;
  }

 private:
  struct Decoder {
    std::vector<int> leaves;
    std::vector<int> places;
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches;
  };

  std::size_t rows_in_batch_;
  std::int64_t left_;
  std::array<Decoder, 2> decoders_;
};

class ParquetSource : public TableSource {
 public:
  explicit ParquetSource(const InputFile& input)
      : TableSource(input), file_{arrow_file(*input.bytes)} {
    const auto reader = file_.reader(parquet::ArrowReaderProperties(), false);
    file_.metadata = reader->parquet_reader()->metadata();
    require_ok(reader->GetSchema(&file_.schema));
    arrow::FieldVector fields = file_.schema->fields();
    for (int place = 0; place < std::ssize(fields); ++place) {
      if (file_.metadata->schema()->group_node()->field(place)->logical_type()->is_interval())
        fields[place] =
            fields[place]->WithMetadata(arrow::key_value_metadata({kParquetInterval}, {""}));
    }
    file_.schema = arrow::schema(fields);
    header_ = header_of(*file_.schema, input.name);
  }

  std::size_t expected_rows() const override { return file_.metadata->num_rows(); }

 private:
  // A row group of ordinary size is one task, decoding included. The batches of a larger one are
  // decoded in turn and become a task each, so that memory does not follow its size.
  std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) override {
    constexpr std::int64_t kBatchesInTask = 17;
    const int groups = file_.metadata->num_row_groups();
    const auto guarded = [this](const auto& read) { return reading(input_.name, "Parquet", read); };
    const auto start = [=, this, places = places_needed(header_, request),
                        rows = batch_rows(request)](int group) {
      return guarded([&] { return std::make_shared<RowGroupBatches>(file_, group, places, rows); });
    };
    const auto step = [=, this, &request, &deliver](int group,
                                                    const RowGroupBatches::Arrays& arrays) {
      const auto at = [&](std::size_t place) {
        if (arrays.by_place.contains(place)) return arrays.by_place.at(place);
        return value_of(arrow::MakeArrayOfNull(file_.schema->field(static_cast<int>(place))->type(),
                                               1));  // to be refused
      };
      return deliver(
          [&] {
            return batch_from_arrays(*file_.schema, header_, request, arrays.rows, at, *numbers_);
          },
          (group + 1.0) / groups);
    };
    return [=, this, most = kBatchesInTask * batch_rows(request), group = -1,
            large = std::shared_ptr<RowGroupBatches>()]() mutable -> OrderedTask {
      if (!large || large->finished()) {
        if (++group >= groups) return {};
        const std::int64_t rows =
            guarded([&] { return file_.metadata->RowGroup(group)->num_rows(); });
        if (rows <= 0 || (std::cmp_less_equal(rows, most) && (groups > 1 || input_.is_part))) {
          return [=] {
            std::vector<InOrder> steps;
            for (const auto batches = rows > 0 ? start(group) : nullptr;
                 batches && !batches->finished();)
              steps.push_back(step(group, guarded([&] { return batches->next(); })));
            return steps;
          };
        }
        large = start(group);
      }
      return [=, arrays = guarded([&] { return large->next(); })] {
        return std::vector{step(group, arrays)};
      };
    };
  }

  ParquetFile file_;
};

}  // namespace

std::unique_ptr<TableSource> open_parquet(const InputFile& input) {
  return reading(input.name, "Parquet", [&] { return std::make_unique<ParquetSource>(input); });
}

}  // namespace evenhand::io
