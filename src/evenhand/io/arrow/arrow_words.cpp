

#include <arrow/extension_type.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_visit.hpp"

namespace evenhand::io {
namespace {

using arrow::Type;

// Bytes that are not text, such as a UUID, as hexadecimal digits.
ArrayPointer as_hexadecimal(const arrow::FixedSizeBinaryArray& array) {
  return texts_for(array, [&](std::int64_t row) {
    std::string digits =
        fmt::format("{:02x}", fmt::join(std::span(array.GetValue(row), array.byte_width()), ""));
    if (array.byte_width() != 16) return digits;
    for (const std::size_t at : {20, 16, 12, 8}) digits.insert(at, "-");
    return digits;
  });
}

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

}  // namespace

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

}  // namespace evenhand::io
