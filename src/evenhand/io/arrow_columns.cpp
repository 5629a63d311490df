#include "evenhand/io/arrow_columns.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/util/binary_view_util.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow_status.hpp"
#include "evenhand/io/text_chunks.hpp"

namespace evenhand::io {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using arrow::Type;

// Calls `visit` with the array's values if they are whole numbers, and says whether they were.
template <class Visit>
bool visit_integers(const arrow::Array& array, const Visit& visit) {
  const auto as = [&]<class T>(T) {
    visit(std::span(array.data()->GetValues<T>(1), array.length()));
    return true;
  };
  switch (array.type_id()) {
    case Type::INT8:
      return as(std::int8_t{});
    case Type::INT16:
      return as(std::int16_t{});
    case Type::INT32:
      return as(std::int32_t{});
    case Type::INT64:
      return as(std::int64_t{});
    case Type::UINT8:
      return as(std::uint8_t{});
    case Type::UINT16:
      return as(std::uint16_t{});
    case Type::UINT32:
      return as(std::uint32_t{});
    case Type::UINT64:
      return as(std::uint64_t{});
    default:
      return false;
  }
}

template <class Visit>
bool visit_numbers(const arrow::Array& array, const Visit& visit) {
  if (array.type_id() == Type::DOUBLE) {
    visit(std::span(array.data()->GetValues<double>(1), array.length()));
  } else if (array.type_id() == Type::FLOAT) {
    visit(std::span(array.data()->GetValues<float>(1), array.length()));
  } else {
    return visit_integers(array, visit);
  }
  return true;
}

// Calls `visit(text_of_row, readable_end)` if the array holds text, and says whether it did.
template <class Visit>
bool visit_texts(const arrow::Array& array, const Visit& visit) {
  const auto contiguous = [&](const auto& texts) {
    const auto* letters = reinterpret_cast<const char*>(texts.raw_data());
    const auto* offsets = texts.raw_value_offsets();
    visit(
        [=](std::size_t row) {
          return std::string_view(letters + offsets[row], offsets[row + 1] - offsets[row]);
        },
        letters + offsets[texts.length()]);
    return true;
  };
  switch (array.type_id()) {
    case Type::STRING:
    case Type::BINARY:
      return contiguous(static_cast<const arrow::BinaryArray&>(array));
    case Type::LARGE_STRING:
    case Type::LARGE_BINARY:
      return contiguous(static_cast<const arrow::LargeBinaryArray&>(array));
    case Type::STRING_VIEW:
    case Type::BINARY_VIEW: {
      // A short text lies inside its view, so the array of views bounds what may be read.
      const auto* views = array.data()->GetValues<arrow::BinaryViewType::c_type>(1);
      const auto* buffers = array.data()->buffers.data() + 2;
      visit([=](std::size_t row) { return arrow::util::FromBinaryView(views[row], buffers); },
            reinterpret_cast<const char*>(views + array.length()));
      return true;
    }
    default:
      return false;
  }
}

// Fills `out` with `value(row)`, or with `missing()` where the array is null.
template <class T, class Value, class Missing>
void fill_rows(const arrow::Array& array, T* out, const Value& value, const Missing& missing) {
  const auto rows = static_cast<std::size_t>(array.length());
  if (array.null_count() == 0) {
    for (std::size_t row = 0; row < rows; ++row) out[row] = value(row);
    return;
  }
  const std::uint8_t* valid = array.null_bitmap_data();
  const std::size_t offset = array.offset();
  for (std::size_t row = 0; row < rows; ++row) {
    out[row] = arrow::bit_util::GetBit(valid, offset + row) ? value(row) : missing();
  }
}

ArrayPointer cast_to(const arrow::Array& array, const std::shared_ptr<arrow::DataType>& type) {
  return value_of(arrow::compute::Cast(array, type));
}

// Bytes that are not text, such as a UUID, as hexadecimal digits.
ArrayPointer as_hexadecimal(const arrow::FixedSizeBinaryArray& array);

// The same values as numbers, booleans, text or a dictionary.
ArrayPointer simplified(const ArrayPointer& array, const std::string& name) {
  const Type::type type = array->type_id();
  if (type == Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionArray&>(*array);
    return simplified(extension.storage(), name);
  }
  if (type == Type::HALF_FLOAT) return cast_to(*array, arrow::float32());
  if (type == Type::FIXED_SIZE_BINARY) {
    return as_hexadecimal(static_cast<const arrow::FixedSizeBinaryArray&>(*array));
  }
  if (arrow::is_numeric(type) || arrow::is_base_binary_like(type) ||
      arrow::is_binary_view_like(type) || type == Type::BOOL || type == Type::DICTIONARY) {
    return array;
  }
  auto texts = arrow::compute::Cast(*array, arrow::utf8());
  if (arrow::is_nested(type) || !texts.ok()) {
    throw RowError(0, nested_column(name, "a value of type " + quote(array->type()->ToString())));
  }
  return *texts;
}

ArrayPointer as_hexadecimal(const arrow::FixedSizeBinaryArray& array) {
  arrow::StringBuilder builder;
  for (std::int64_t row = 0; row < array.length(); ++row) {
    const std::span bytes(array.GetValue(row), array.IsNull(row) ? 0 : array.byte_width());
    std::string digits = fmt::format("{:02x}", fmt::join(bytes, ""));
    if (bytes.size() == 16) {
      for (const std::size_t at : {20, 16, 12, 8}) digits.insert(at, "-");
    }
    require_ok(builder.Append(digits));
  }
  return value_of(builder.Finish());
}

template <class T>
std::string stored_text(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "";
    // Whole numbers are often codes or ids, and keep all their digits.
    if (value == std::trunc(value) && std::abs(value) < 1e16) return number_text(value);
  }
  return fmt::format("{}", value);
}

// Codes rows by a position below `count`. Each position's text is made when it first turns up.
template <class Position, class TextAt>
Column code_positions(const arrow::Array& array, std::size_t count, const Position& position,
                      const TextAt& text_at) {
  Column column;
  column.codes.resize(array.length());
  std::vector<std::int32_t> codes(count + 1, -1);
  const auto add = [&](std::size_t at) __attribute__((noinline)) {
    column.levels.push_back({at == count ? std::string() : text_at(at)});
    return codes[at] = static_cast<std::int32_t>(column.levels.size() - 1);
  };
  const auto code = [&, known = codes.data()](std::size_t at) {
    return known[at] >= 0 ? known[at] : add(at);
  };
  fill_rows(
      array, column.codes.data(), [&](std::size_t row) { return code(position(row)); },
      [&] { return code(count); });
  return column;
}

template <class T>
Column code_numbers(const arrow::Array& array, std::span<const T> values) {
  if constexpr (std::is_integral_v<T>) {
    // Codes and labels are small and not negative, which one pass that vectorises can tell.
    std::make_unsigned_t<T> bits = 0;
    for (const T value : values) bits |= value;
    if (bits <= std::min<std::size_t>(UINT16_MAX, std::numeric_limits<T>::max())) {
      return code_positions(
          array, std::size_t{bits} + 1, [=](std::size_t row) { return values[row]; },
          [](std::size_t at) { return std::to_string(at); });
    }
  }
  Column column;
  column.codes.resize(values.size());
  WordCoder coder;
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  fill_rows(
      array, column.codes.data(),
      [&](std::size_t row) {
        return coder.code({bytes + row * sizeof(T), sizeof(T)}, bytes + values.size_bytes());
      },
      [&] { return coder.code({}); });
  for (const auto stored : coder.texts()) {
    T value{};
    stored.copy(reinterpret_cast<char*>(&value), sizeof value);
    column.levels.push_back({stored.empty() ? "" : stored_text(value)});
  }
  return column;
}

Column code_words(const ArrayPointer& given, const std::string& name);

Column code_dictionary(const arrow::DictionaryArray& array, const std::string& name) {
  const ArrayPointer& entries = array.dictionary();
  // A dictionary may serve a whole table, and be far longer than this slice of it.
  if (entries->length() > 4 * array.length()) {
    return code_words(cast_to(array, entries->type()), name);
  }
  const Column words = code_words(entries, name);
  Column column;
  visit_integers(*array.indices(), [&](auto indices) {
    const std::size_t count = words.codes.size();
    column = code_positions(
        array, count,
        [=](std::size_t row) { return std::min(static_cast<std::size_t>(indices[row]), count); },
        [&](std::size_t at) { return words.levels[words.codes[at]].text; });
  });
  return column;
}

// The levels may repeat a text, as when both NaN and null are missing.
Column code_words(const ArrayPointer& given, const std::string& name) {
  if (given->length() == 0) return {};
  const ArrayPointer array = simplified(given, name);
  if (array->type_id() == Type::DICTIONARY) {
    return code_dictionary(static_cast<const arrow::DictionaryArray&>(*array), name);
  }
  if (array->type_id() == Type::BOOL) {
    const auto* bits = array->data()->GetValues<std::uint8_t>(1, 0);
    return code_positions(
        *array, 2,
        [bits, offset = array->offset()](std::size_t row) {
          return arrow::bit_util::GetBit(bits, offset + row) ? 1 : 0;
        },
        [](std::size_t at) { return at == 0 ? "false" : "true"; });
  }
  Column column;
  if (visit_numbers(*array, [&](auto values) { column = code_numbers(*array, values); })) {
    return column;
  }
  WordCoder coder;
  column.codes.resize(array->length());
  visit_texts(*array, [&](const auto& text, const char* readable_end) {
    fill_rows(
        *array, column.codes.data(),
        [&](std::size_t row) { return coder.code(text(row), readable_end); },
        [&] { return coder.code({}); });
  });
  for (const auto text : coder.texts()) column.levels.push_back({std::string(text)});
  return column;
}

RowError not_text(std::size_t row, const std::string& name) {
  return {row, fmt::format("column {} holds bytes that are not UTF-8 text.", quote(name))};
}

Column read_words(const ArrayPointer& array, const std::string& name) {
  Column raw = code_words(array, name);
  WordCoder distinct;
  std::vector<std::int32_t> codes;
  codes.reserve(raw.levels.size());
  for (const Level& level : raw.levels) {
    if (!is_utf8(level.text)) {
      throw not_text(std::ranges::find(raw.codes, std::ssize(codes)) - raw.codes.begin(), name);
    }
    codes.push_back(distinct.code(level.text));
  }
  recode(raw.codes, codes);
  return words_column(name, std::move(raw.codes), distinct.texts());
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
  const bool stored = arrow::is_decimal(array->type_id()) || array->type_id() == Type::HALF_FLOAT;
  static const NumberReader with_point{Notation{}};
  prefer_numbers(column, stored ? with_point : numbers);
  return column;
}

Identifiers read_identifiers(const ArrayPointer& array, const std::string& name) {
  Identifiers ids{name, true};
  if (array->null_count() == 0 && array->type_id() != Type::UINT64 &&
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

std::size_t batch_rows(const Request& request) {
  constexpr std::size_t kCells = std::size_t{1} << 21;
  return std::clamp<std::size_t>(kCells / (request.columns.size() + 1), 256, 65536);
}

Header header_of(const arrow::Schema& schema, std::string_view source) {
  std::vector<std::string> names = schema.field_names();
  for (auto& name : names) {
    if (!is_utf8(name)) {
      throw InputError(fmt::format("{} has a column whose name is not UTF-8 text.", source));
    }
    // pandas stores an index that has no name under one of these.
    if (name.starts_with("__index_level_")) name.clear();
  }
  return {names, source};
}

std::vector<int> places_needed(const Header& header, const Request& request) {
  std::set<int> places;
  const auto add = [&](std::size_t column) {
    for (const auto place : header.places.at(column)) places.insert(static_cast<int>(place));
  };
  for (const auto& wanted : request.columns) add(wanted.column);
  if (request.id) add(*request.id);
  return {places.begin(), places.end()};
}

Batch batch_from_arrays(const Header& header, const Request& request, std::size_t rows,
                        const std::function<ArrayPointer(std::size_t)>& array_at,
                        const NumberReader& numbers) {
  return assemble_batch(
      header, request, rows,
      [&](const std::string& name, std::size_t place, ReadAs as) {
        return read_array(array_at(place), name, as, numbers);
      },
      [&](const std::string& name, std::size_t place) {
        return read_identifiers(array_at(place), name);
      });
}

}  // namespace evenhand::io
