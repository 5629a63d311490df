#include "evenhand/io/arrow/arrow_columns.hpp"

#include <arrow/util/ree_util.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_visit.hpp"
#include "evenhand/io/csv/text_chunks.hpp"

namespace evenhand::io {
namespace {

RowError not_text(std::size_t row, const std::string& name) {
  return {row,
          Message("bad_encoding", "column {} holds bytes that are not UTF-8 text.", quote(name))};
}

// With one level for each distinct text.
Column read_words(const ArrayPointer& array, const std::string& name) {
  Column raw = code_words(array, name);
  WordCoder distinct;
  std::vector<std::int32_t> codes;
  codes.reserve(raw.levels.size());
  for (const Level& level : raw.levels) {
    if (!is_utf8(level.text))
      throw not_text(std::ranges::find(raw.codes, std::ssize(codes)) - raw.codes.begin(), name);
    codes.push_back(distinct.code(level.text));
  }
  recode(raw.codes, codes);
  return words_column(name, std::move(raw.codes), distinct.texts());
}

ArrayPointer without_runs(const ArrayPointer& array) {
  const auto* runs = dynamic_cast<const arrow::RunEndEncodedArray*>(array.get());
  if (runs == nullptr) return array;
  require_ok(runs->ValidateFull());
  const arrow::ArraySpan span(*array->data());
  std::vector<std::int64_t> run_of(span.length);
  for (std::int64_t row = 0; row < span.length; ++row)
    run_of[row] = arrow::ree_util::FindPhysicalIndex(span, row, span.offset);
  return as_dictionary(std::make_shared<arrow::Int64Array>(
                           span.length, arrow::Buffer::FromVector(std::move(run_of))),
                       runs->values());
}

Column read_array(const ArrayPointer& array, const std::string& name, ReadAs as,
                  const NumberReader& numbers) {
  if (as == ReadAs::words) return read_words(array, name);
  const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(array->type().get());
  if (dictionary != nullptr && arrow::is_numeric(dictionary->value_type()->id())) {
    return read_array(cast_to(*array, dictionary->value_type()), name, as, numbers);
  }
  Column column{name, true};
  if (visit_numbers(*array, [&](auto values) {
        column.numbers.resize(values.size());
        fill_rows(
            *array, column.numbers.data(),
            [=](std::size_t row) { return static_cast<double>(values[row]); },
            [] { return kMissing; });
      })) {
    return column;
  }
  column = read_words(array, name);
  // Arrow writes decimals with a point, whatever mark the cells of text have.
  const bool stored =
      arrow::is_decimal(array->type_id()) || array->type_id() == arrow::Type::HALF_FLOAT;
  static const NumberReader with_point{Notation{}};
  prefer_numbers(column, stored ? with_point : numbers);
  return column;
}

Identifiers read_identifiers(const ArrayPointer& array, const std::string& name) {
  Identifiers ids{name, true};
  if (array->null_count() == 0 && array->type_id() != arrow::Type::UINT64 &&
      visit_integers(*array, [&](auto values) {
        ids.numbers.resize(values.size());
        std::ranges::copy(values, ids.numbers.begin());
      })) {
    return ids;
  }
  Cells cells(array->length());
  Column words;
  if (!visit_texts(*array, [&](const auto& text, const char*) {
        fill_rows(*array, cells.data(), text, [] { return std::string_view(); });
      })) {
    words = code_words(array, name);
    for (std::size_t row = 0; row < cells.size(); ++row)
      cells[row] = words.levels[words.codes[row]].text;
  }
  ids = identifiers_from_cells(name, cells);
  if (!is_utf8(ids.letters)) {
    throw not_text(std::ranges::find_if_not(cells, is_utf8) - cells.begin(), name);
  }
  return ids;
}

}  // namespace

Header header_of(const arrow::Schema& schema, std::string_view source) {
  std::vector<std::string> names = schema.field_names();
  for (auto& name : names) {
    if (!is_utf8(name)) {
      throw InputError("bad_encoding", "{} has a column whose name is not UTF-8 text.", source);
    }
    // pandas stores an index that has no name under one of these.
    if (name.starts_with("__index_level_")) name.clear();
  }
  return {names, source};
}

Batch batch_from_arrays(const arrow::Schema& schema, const Header& header, const Request& request,
                        std::size_t rows, const std::function<ArrayPointer(std::size_t)>& array_at,
                        const NumberReader& numbers) {
  const auto plain_at = [&](std::size_t place) {
    const ArrayPointer array = without_runs(array_at(place));
    return request.as_stored ? array : with_times_spelt(array, *schema.fields()[place]);
  };
  return assemble_batch(
      header, request, rows,
      [&](const std::string& name, std::size_t place, ReadAs as) {
        return read_array(plain_at(place), name, as, numbers);
      },
      [&](const std::string& name, std::size_t place) {
        return read_identifiers(plain_at(place), name);
      });
}

}  // namespace evenhand::io
