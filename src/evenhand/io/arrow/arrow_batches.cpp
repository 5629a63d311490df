#include "evenhand/io/arrow/arrow_batches.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"

namespace evenhand::io {
namespace {

// `value(row)` gives an optional.
template <class Builder, class Value>
std::shared_ptr<arrow::Array> build_array(std::size_t rows, const Value& value) {
  Builder builder(memory_pool());
  require_ok(builder.Reserve(static_cast<std::int64_t>(rows)));
  for (std::size_t row = 0; row < rows; ++row) {
    const auto& cell = value(row);
    if (!cell) {
      builder.UnsafeAppendNull();
    } else if constexpr (std::is_same_v<Builder, arrow::StringBuilder>) {
      require_ok(builder.Append(*cell));
    } else {
      builder.UnsafeAppend(*cell);
    }
  }
  return value_of(builder.Finish());
}

// Hands the values to Arrow without a copy.
template <class Array, class T>
std::shared_ptr<arrow::Array> adopt(Buffer<T>&& values) {
  const auto owner = std::make_shared<Buffer<T>>(std::move(values));
  const std::shared_ptr<arrow::Buffer> buffer(
      new arrow::Buffer(reinterpret_cast<const std::uint8_t*>(owner->data()),
                        static_cast<std::int64_t>(owner->size() * sizeof(T))),
      [owner](const arrow::Buffer* view) { delete view; });
  return std::make_shared<Array>(std::ssize(*owner), buffer);
}

// Null if the way back shows that anything was lost, such as an id's leading zeros.
std::shared_ptr<arrow::Array> cast_exactly(const arrow::Array& array,
                                           const std::shared_ptr<arrow::DataType>& type) {
  const auto cast = arrow::compute::Cast(array, type);
  return cast.ok() && value_of(arrow::compute::Cast(**cast, array.type()))->Equals(array) ? *cast
                                                                                          : nullptr;
}

std::optional<std::string_view> as_text(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::shared_ptr<arrow::Array> typed_levels(const std::vector<Level>& levels) {
  auto texts = build_array<arrow::StringBuilder>(
      levels.size(), [&](std::size_t at) { return as_text(levels[at].text); });
  if (texts->null_count() == texts->length()) return texts;
  if (auto whole = cast_exactly(*texts, arrow::int64())) return whole;
  const bool truths = std::ranges::all_of(levels, [](const Level& level) {
    return level.text.empty() || fold(level.text) == "true" || fold(level.text) == "false";
  });
  return truths ? arrow::compute::Cast(*texts, arrow::boolean()).ValueOr(texts) : texts;
}

std::shared_ptr<arrow::Array> column_array(Column&& column) {
  if (column.numeric) {
    const auto& numbers = column.numbers;
    if (std::ranges::none_of(numbers, [](double number) { return std::isnan(number); })) {
      return adopt<arrow::DoubleArray>(std::move(column.numbers));
    }
    return build_array<arrow::DoubleBuilder>(numbers.size(), [&](std::size_t row) {
      return std::isnan(numbers[row]) ? std::nullopt : std::optional(numbers[row]);
    });
  }
  return value_of(arrow::compute::Take(*typed_levels(column.levels),
                                       *adopt<arrow::Int32Array>(std::move(column.codes))));
}

std::shared_ptr<arrow::Array> identifier_array(Identifiers&& ids) {
  if (ids.whole_numbers) return adopt<arrow::Int64Array>(std::move(ids.numbers));
  return build_array<arrow::StringBuilder>(ids.size(), [&](std::size_t row) {
    const std::size_t begin = row == 0 ? 0 : ids.ends[row - 1];
    return as_text(std::string_view(ids.letters).substr(begin, ids.ends[row] - begin));
  });
}

}  // namespace

std::shared_ptr<arrow::RecordBatch> to_arrow(Batch&& batch) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  const auto add = [&](const std::string& name, std::shared_ptr<arrow::Array> array) {
    fields.push_back(arrow::field(name, array->type()));
    arrays.push_back(std::move(array));
  };
  if (const std::string name = batch.ids.name; !name.empty()) {
    add(name, identifier_array(std::move(batch.ids)));
  }
  for (Column& column : batch.columns) {
    const std::string name = column.name;
    add(name, column_array(std::move(column)));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), static_cast<std::int64_t>(batch.rows),
                                  arrays);
}

std::shared_ptr<arrow::RecordBatch> with_schema(const std::shared_ptr<arrow::RecordBatch>& batch,
                                                const std::shared_ptr<arrow::Schema>& schema) {
  arrow::ArrayVector arrays = batch->columns();
  for (int i = 0; i < schema->num_fields(); ++i) {
    const auto& type = schema->field(i)->type();
    if (arrays.at(i)->type()->Equals(type)) continue;
    const auto cast = cast_exactly(*arrays[i], type);
    if (!cast) {
      throw InputError("bad_file", "column {} starts as {} and goes on as {}. Write CSV instead.",
                       quote(schema->field(i)->name()), type->ToString(),
                       arrays[i]->type()->ToString());
    }
    arrays[i] = cast;
  }
  return arrow::RecordBatch::Make(schema, batch->num_rows(), arrays);
}

}  // namespace evenhand::io
