#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <fmt/core.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <array>
#include <map>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_file.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/arrow/parquet_folder.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/table_source.hpp"

namespace evenhand::io {
namespace {

struct ParquetFile {
  Partition partition;
  /// Null for a file in a folder, which is open only while it is read.
  SharedBytes bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
  /// For each place in the table's header: the field, or past those the partition key, that has it.
  std::vector<std::size_t> origins;

  SharedBytes open() const { return bytes ? bytes : Bytes::open(partition.path); }

  /// Unless `streamed`, each column of a row group is held whole, as it is stored.
  std::unique_ptr<parquet::arrow::FileReader> reader(parquet::ArrowReaderProperties properties,
                                                     bool streamed) const {
    parquet::ReaderProperties pages(memory_pool());
    if (streamed) pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    properties.set_pre_buffer(false);
    properties.set_use_threads(false);
    parquet::arrow::FileReaderBuilder builder;
    require_ok(builder.Open(arrow_file(open()), pages, metadata));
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
    std::map<std::size_t, std::shared_ptr<arrow::Array>> by_place;
  };

  RowGroupBatches(const ParquetFile& file, int group, const std::vector<int>& places,
                  std::size_t rows_in_batch)
      : file_(file), places_(places), rows_in_batch_(rows_in_batch) {
    const auto metadata = file.metadata->RowGroup(group);
    left_ = metadata->num_rows();
    parquet::ArrowReaderProperties properties;
    properties.set_batch_size(static_cast<std::int64_t>(rows_in_batch));
    const parquet::SchemaDescriptor& schema = *file.metadata->schema();
    std::size_t packed = 0;
    std::size_t unpacked = 0;
    for (const int place : places) {
      const auto field = static_cast<int>(file.origins[place]);
      if (field >= file.schema->num_fields()) continue;
      const auto& node = *schema.group_node()->field(field);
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
    if (unpacked > most_unpacked(packed)) {
      throw ArrowError("a row group unpacks to more than the limit on unpacked size.");
    }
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
    const auto rows = static_cast<std::int64_t>(arrays.rows);
    left_ -= rows;
    for (const int place : places_) {
      if (!arrays.by_place.contains(place)) arrays.by_place[place] = stand_in(place, rows);
    }
    return arrays;
  }

 private:
  struct Decoder {
    std::vector<int> leaves;
    std::vector<int> places;
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches;
  };

  // A partition's value in every row; or, for a nested column, just its type, to be refused.
  std::shared_ptr<arrow::Array> stand_in(int place, std::int64_t rows) const {
    const auto key = std::cmp_less(file_.origins[place], file_.schema->num_fields())
                         ? nullptr
                         : &file_.partition.keys[file_.origins[place] - file_.schema->num_fields()];
    if (key != nullptr) {
      return value_of(arrow::MakeArrayFromScalar(arrow::StringScalar(key->second), rows));
    }
    return value_of(arrow::MakeArrayOfNull(
        file_.schema->field(static_cast<int>(file_.origins[place]))->type(), rows));
  }

  const ParquetFile& file_;
  std::vector<int> places_;
  std::size_t rows_in_batch_;
  std::int64_t left_;
  std::array<Decoder, 2> decoders_;
};

class ParquetSource : public TableSource {
 public:
  ParquetSource(const std::string& name, SharedBytes original, std::vector<ParquetFile> files,
                const ReadOptions& options)
      : TableSource(name,
                    [given = decimal_mark(options.decimal)] { return typed_notation(given); }),
        original_(std::move(original)),
        files_(std::move(files)) {
    for (ParquetFile& file : files_) {
      reading(file.partition.path, "Parquet", [&] {
        const auto reader = file.reader(parquet::ArrowReaderProperties(), false);
        file.metadata = reader->parquet_reader()->metadata();
        require_ok(reader->GetSchema(&file.schema));
        match_columns(file);
        for (int group = 0; group < file.metadata->num_row_groups(); ++group) {
          const std::int64_t rows = file.metadata->RowGroup(group)->num_rows();
          if (rows <= 0) continue;
          groups_.push_back({&file, group, rows_, static_cast<std::size_t>(rows)});
          rows_ += rows;
        }
      });
    }
  }

  std::size_t expected_rows() const override { return rows_; }

  std::string locate(std::size_t row) override {
    if (original_) return TableSource::locate(row);
    for (const ParquetFile& file : files_) {
      const auto rows = static_cast<std::size_t>(file.metadata->num_rows());
      if (row < rows) return fmt::format("row {} of {}", row + 1, file.partition.path);
      row -= rows;
    }
    return "the end";
  }

  std::string checksum() override {
    if (original_) return checksum_of(*original_);
    Bytes listing(name_);
    for (const ParquetFile& file : files_) {
      const std::string inner = file.partition.path.substr(name_.size());
      listing.append(fmt::format("{} {}\n", checksum_of(*file.open()),
                                 inner.substr(inner.starts_with('/') ? 1 : 0)));
    }
    return checksum_of(listing);
  }

 private:
  struct Group {
    const ParquetFile* file;
    int index;
    std::size_t rows_before;
    std::size_t rows;
  };

  // The first file gives the header. The others must have the same columns, in any order.
  void match_columns(ParquetFile& file) {
    arrow::FieldVector fields = file.schema->fields();
    std::vector<std::string> names = file.schema->field_names();
    for (const auto& [key, value] : file.partition.keys) {
      fields.push_back(arrow::field(key, arrow::utf8()));
      names.push_back(key);
    }
    if (&file == files_.data()) {
      header_ = header_of(arrow::Schema(fields), name_);
      written_ = names;
    }
    std::multimap<std::string, std::size_t> unmatched;
    for (std::size_t i = 0; i < names.size(); ++i) unmatched.emplace(names[i], i);
    const auto differs = [&](const std::string& column) {
      return InputError("bad_file", "{} and {} are not parts of one table: only one has column {}.",
                        files_[0].partition.path, file.partition.path, quote(column));
    };
    for (const auto& name : written_) {
      const auto found = unmatched.lower_bound(name);
      if (found == unmatched.end() || found->first != name) throw differs(name);
      file.origins.push_back(found->second);
      unmatched.erase(found);
    }
    if (!unmatched.empty()) throw differs(unmatched.begin()->first);
  }

  // A row group of ordinary size is one task, decoding included. The batches of a larger one are
  // decoded in turn and become a task each, so that memory does not follow its size.
  std::function<Task()> tasks(const Request& request, const Deliver& deliver) override {
    constexpr std::size_t kBatchesInTask = 17;
    const std::size_t rows_in_batch = batch_rows(request);
    const auto start = [rows_in_batch,
                        places = places_needed(header_, request)](const Group& group) {
      return reading(group.file->partition.path, "Parquet", [&] {
        return std::make_shared<RowGroupBatches>(*group.file, group.index, places, rows_in_batch);
      });
    };
    const auto decode = [](const Group& group, RowGroupBatches& batches) {
      return reading(group.file->partition.path, "Parquet", [&] { return batches.next(); });
    };
    const auto step = [this, &request, &deliver](const Group& group,
                                                 const RowGroupBatches::Arrays& arrays) {
      const auto at = [&](std::size_t place) { return arrays.by_place.at(place); };
      return deliver([&] { return batch_from_arrays(header_, request, arrays.rows, at, numbers_); },
                     static_cast<double>(group.rows_before + group.rows) / rows_);
    };
    return [=, this, next = std::size_t{0},
            large = std::shared_ptr<RowGroupBatches>()]() mutable -> Task {
      if (!large || large->finished()) {
        if (next == groups_.size()) return {};
        const Group* group = &groups_[next++];
        if (group->rows <= kBatchesInTask * rows_in_batch && groups_.size() > 1) {
          return [=] {
            std::vector<InOrder> steps;
            for (const auto batches = start(*group); !batches->finished();) {
              steps.push_back(step(*group, decode(*group, *batches)));
            }
            return steps;
          };
        }
        large = start(*group);
      }
      const Group* group = &groups_[next - 1];
      return [=, arrays = decode(*group, *large)] { return std::vector{step(*group, arrays)}; };
    };
  }

  /// Null for a folder.
  SharedBytes original_;
  std::vector<ParquetFile> files_;
  std::vector<std::string> written_;
  std::vector<Group> groups_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_parquet(const InputFile& input) {
  const std::string& name = input.bytes->name();
  return std::make_unique<ParquetSource>(
      name, input.original, std::vector{ParquetFile{{name}, input.bytes}}, input.options);
}

std::unique_ptr<Source> open_parquet_folder(const std::string& path, const ReadOptions& options) {
  std::vector<ParquetFile> files;
  for (Partition& partition : list_partitions(path)) files.push_back({std::move(partition)});
  return std::make_unique<ParquetSource>(path, nullptr, std::move(files), options);
}

}  // namespace evenhand::io
