#include <arrow/compute/api_vector.h>
#include <arrow/extension_type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/core.h>

#include "evenhand/base/text.hpp"
#include "evenhand/data/temporal.hpp"
#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_visit.hpp"

namespace evenhand::io {
namespace {

using SpellTicks = std::function<std::string(std::int64_t)>;

SpellTicks in_ticks(Temporal::Kind kind, Temporal::Nanoseconds tick) {
  return [=](std::int64_t ticks) { return Temporal{kind, ticks * tick}.text(); };
}

// The frequency of a column of pandas' periods, such as "M"; else empty. Its type is known to Arrow
// only in a process that has loaded pandas.
std::string period_frequency(const arrow::Field& field) {
  const auto* type = dynamic_cast<const arrow::ExtensionType*>(field.type().get());
  const auto stored = [&](const char* key) {
    return field.HasMetadata() ? field.metadata()->Get(key).ValueOr("") : "";
  };
  if ((type != nullptr ? type->extension_name() : stored("ARROW:extension:name")) !=
      "pandas.period")
    return "";
  const std::vector<std::string> parts =
      split(type != nullptr ? type->Serialize() : stored("ARROW:extension:metadata"), '"');
  return parts.size() > 3 ? parts[3] : "";  // {"freq": "M"}
}

// Null unless the field holds dates, times or durations.
SpellTicks spelling_of(const arrow::DataType& type, const arrow::Field& field) {
  using enum Temporal::Kind;
  if (const std::string frequency = period_frequency(field); !frequency.empty())
    return [frequency, name = field.name()](std::int64_t ordinal) {
      if (auto text = period_text(frequency, ordinal)) return *text;
      throw RowError(0, nested_column(name, "a period of " + quote(frequency)));
    };
  constexpr std::array<std::int64_t, 4> kNanoseconds = {1'000'000'000, 1'000'000, 1000, 1};
  if (type.id() == arrow::Type::DATE32) return in_ticks(moment, Temporal::kDay);
  if (type.id() == arrow::Type::DATE64)
    return in_ticks(moment, kNanoseconds[arrow::TimeUnit::MILLI]);
  if (const auto* stamp = dynamic_cast<const arrow::TimestampType*>(&type))
    return in_ticks(moment, kNanoseconds[stamp->unit()]);
  if (const auto* time = dynamic_cast<const arrow::TimeType*>(&type))
    return in_ticks(span, kNanoseconds[time->unit()]);
  if (const auto* length = dynamic_cast<const arrow::DurationType*>(&type))
    return in_ticks(span, kNanoseconds[length->unit()]);
  return nullptr;
}

// DuckDB's durations. A month has no fixed length, so months are only named.
std::string interval_text(std::int64_t months, std::int64_t days, std::int64_t nanoseconds) {
  const std::string rest =
      Temporal{Temporal::Kind::span, days * Temporal::kDay + nanoseconds}.text();
  return months == 0 ? rest : fmt::format("{} months {}", months, rest);
}

}  // namespace

ArrayPointer with_times_spelt(ArrayPointer array, const arrow::Field& field) {
  if (const auto* intervals = dynamic_cast<const arrow::MonthDayNanoIntervalArray*>(array.get())) {
    return texts_for(*array, [&](std::int64_t row) {
      const auto [months, days, nanoseconds] = intervals->GetValue(row);
      return interval_text(months, days, nanoseconds);
    });
  }
  if (field.HasMetadata() && field.metadata()->Contains(kParquetInterval) &&
      array->type()->byte_width() == 12) {
    return texts_for(*array, [&](std::int64_t row) {
      const auto* parts = array->data()->GetValues<std::uint32_t>(1, 3 * (array->offset() + row));
      return interval_text(parts[0], parts[1], std::int64_t{parts[2]} * 1'000'000);
    });
  }
  if (const auto* typed = dynamic_cast<const arrow::ExtensionArray*>(array.get()))
    array = typed->storage();
  const auto* coded = dynamic_cast<const arrow::DictionaryType*>(array->type().get());
  const auto type = coded != nullptr ? coded->value_type() : array->type();
  const SpellTicks spell = spelling_of(*type, field);
  if (!spell) return array;
  array = value_of(
      cast_to(*array, type)->View(type->byte_width() == 4 ? arrow::int32() : arrow::int64()));
  const arrow::DictionaryArray distinct(value_of(arrow::compute::DictionaryEncode(array)).array());
  const arrow::Int64Array ticks(cast_to(*distinct.dictionary(), arrow::int64())->data());
  return as_dictionary(distinct.indices(),
                       texts_for(ticks, [&](std::int64_t at) { return spell(ticks.Value(at)); }));
}

}  // namespace evenhand::io
