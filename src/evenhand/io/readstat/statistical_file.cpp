#include "evenhand/io/readstat/statistical_file.hpp"

#include <cmath>
#include <set>

#include "evenhand/base/text.hpp"
#include "evenhand/io/cells.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/readstat/label_sets.hpp"
#include "evenhand/io/readstat/package_checks.hpp"
#include "evenhand/io/readstat/row_spool.hpp"
#include "evenhand/io/readstat/time_format.hpp"

namespace evenhand::io {
namespace {

RowSpool::Type type_to_spool(readstat_type_t type, const std::optional<TimeFormat>& time) {
  using Spooled = RowSpool::Type;
  if (type == READSTAT_TYPE_STRING) return Spooled::text;
  if (!time) {
    if (type == READSTAT_TYPE_DOUBLE) return Spooled::float64;
    return type == READSTAT_TYPE_FLOAT ? Spooled::float32 : Spooled::int32;
  }
  switch (time->kind) {
    using enum TimeFormat::Kind;
    case date:
      return Spooled::date32;
    case moment:
    case moment_with_leap_seconds:
      return Spooled::timestamp;
    case duration:
    case time_of_day:
      return Spooled::duration;
    default:
      return Spooled::text;
  }
}

class StatisticalReader {
 public:
  StatisticalReader(const PackageFile& file, const std::string& encoding)
      : file_(file),
        encoding_(encoding),
        sets_(file, encoding, notes_),
        parser_(file),
        spool_(file.bytes) {}

  StatisticalTable read() && {
    parser_.on_metadata = [this](const auto& metadata) { begin(metadata); };
    parser_.on_variable = [this](auto& variable, const auto& set) { add_variable(variable, set); };
    parser_.on_value = [this](auto& variable, const auto& value) { add_value(variable, value); };
    if (file_.is_spss()) sets_.listen_to(parser_);
    parser_.run(encoding_);
    if (variables_.empty() || spool_.column() != 0) throw file_.damaged();
    if (declared_rows_ < 0) {
      check_end_of_rows(file_, parser_, rows_offset_, compression_);
    } else if (std::cmp_not_equal(declared_rows_, spool_.rows())) {
      throw file_.damaged();
    }

    std::vector<ValueLabels> labels;
    std::vector<std::string> out_of_range;
    for (Variable& variable : variables_) {
      labels.push_back(std::move(variable.labels).finish());
      labels.back().missing.assign(variable.missing.begin(), variable.missing.end());
      if (variable.out_of_range) out_of_range.push_back(variable.name);
    }
    if (!out_of_range.empty()) {
      notes_.push_back(Message("times_out_of_range",
                               "Times outside the years 1 to 9999 were read as missing, in {}.",
                               quote_all(out_of_range))
                           .about_nobody());
    }
    if (!lost_labels_.empty()) {
      notes_.push_back(Message("labels_not_found",
                               "The file lacks the value labels that it names for {}. It may be "
                               "cut short, or they were never defined.",
                               quote_all(lost_labels_))
                           .about_nobody());
    }
    return {spool_.finish(), std::move(labels), std::move(notes_)};
  }

 private:
  struct Variable {
    std::string name;
    RowSpool::Type type;
    std::optional<TimeFormat> time;
    ColumnLabels labels;
    /// Where it starts in a row of Stata.
    std::size_t offset;
    bool out_of_range = false;
    /// SPSS stores 45% as 45.
    bool percent = false;
    std::set<std::string> missing;
  };

  void begin(const readstat_metadata_t& metadata) {
    if (std::cmp_greater(metadata.var_count, kMostColumns)) {
      throw too_many_columns(file_.bytes.name());
    }
    if (file_.is_stata() && metadata.row_count < 0) throw file_.damaged();
    declared_rows_ = metadata.row_count;
    compression_ = metadata.compression;
    rows_offset_ = parser_.position();
    decode_.emplace(file_, encoding_, parser_, metadata);
  }

  void add_variable(readstat_variable_t& variable, const std::string& set) {
    const bool text = variable.type == READSTAT_TYPE_STRING;
    const std::size_t width = variable.storage_width;
    // ReadStat would read every such number as missing.
    if (file_.is_sas() && !text && (width < 3 || width > 8)) throw file_.damaged();
    const std::string name((*decode_)(variable.name));
    const auto time = text ? std::nullopt : time_format(file_, variable.format);
    variables_.push_back({name, type_to_spool(variable.type, time), time,
                          sets_.labels_for(variable, time ? "" : set, *decode_), row_width_});
    variables_.back().percent = file_.is_spss() && format_name(variable.format) == "PCT";
    for (int at = 0; at < readstat_variable_get_missing_ranges_count(&variable); ++at) {
      note_missing(variables_.back(), readstat_variable_get_missing_range_lo(&variable, at));
      note_missing(variables_.back(), readstat_variable_get_missing_range_hi(&variable, at));
    }
    spool_.add_column(name, variables_.back().type);
    // ReadStat counts a closing zero for Stata's text, and nothing for a reference to a long one.
    row_width_ += !text ? width : (width == 0 ? kReferenceSize : width - 1);
    // Only this format can end between two sets of labels and look whole.
    if (file_.format == PackageFormat::old_dta && !set.empty() && !sets_.has(set)) {
      lost_labels_.push_back(name);
    }
  }

  // The ends of each declared range, and the codes inside it that occur.
  void note_missing(Variable& variable, const readstat_value_t& value) {
    constexpr std::size_t kMostCodes = 20;
    if (variable.time || variable.missing.size() >= kMostCodes) return;
    if (readstat_value_type(value) == READSTAT_TYPE_STRING) {
      if (const char* text = readstat_string_value(value))
        variable.missing.emplace(trim((*decode_)(text)));
    } else if (const double code = readstat_double_value(value);
               code == std::floor(code) && std::abs(code) < 1e15) {
      variable.missing.insert(number_text(code));
    }
  }

  void add_value(readstat_variable_t& given, const readstat_value_t& value) {
    if (std::cmp_not_equal(given.index, spool_.column())) throw file_.damaged();
    Variable& variable = variables_.at(spool_.column());
    if (readstat_value_is_missing(value, &given) != 0) {
      if (readstat_value_is_defined_missing(value, &given) != 0) note_missing(variable, value);
      return spool_.add_null();
    }
    if (given.type == READSTAT_TYPE_STRING) {
      return add_text(variable, readstat_string_value(value), given.storage_width);
    }
    const double number = readstat_double_value(value);
    if (std::isnan(number)) return spool_.add_null();
    if (variable.time) return add_time(variable, number);
    variable.labels.see(number);
    if (variable.type == RowSpool::Type::float64)
      return spool_.add_number(variable.percent ? number / 100 : number);
    if (variable.type == RowSpool::Type::float32) return spool_.add_number(value.v.float_value);
    spool_.add_number(readstat_int32_value(value));
  }

  void add_text(Variable& variable, const char* stored, std::size_t width) {
    if (stored == nullptr) {
      // ReadStat gives this for Stata's empty long text, and also for one that it cannot find.
      if (parser_.last_bytes().substr(variable.offset, kReferenceSize).find_first_not_of('\0') !=
          std::string_view::npos) {
        throw file_.fault({"bad_file",
                           "a long text (strL) of column {} is damaged, or stored in a way that "
                           "is not read. Save it in format 118, or with text of fixed width.",
                           quote(variable.name)});
      }
      return spool_.add_null();
    }
    const std::string_view text = (*decode_)(stored, width);
    if (trim(text).empty()) return spool_.add_null();
    variable.labels.see(text);
    spool_.add_text(text);
  }

  void add_time(Variable& variable, double stored) {
    const auto count = variable.time->count(stored);
    if (!count) {
      variable.out_of_range = true;
      spool_.add_null();
    } else if (variable.type == RowSpool::Type::text) {
      spool_.add_text(variable.time->period(*count));
    } else if (variable.type == RowSpool::Type::date32) {
      spool_.add_number(static_cast<std::int32_t>(*count));
    } else {
      spool_.add_number(*count);
    }
  }

  static constexpr std::size_t kReferenceSize = 8;

  PackageFile file_;
  std::string encoding_;
  Notes notes_;
  LabelSets sets_;
  PackageParser parser_;
  RowSpool spool_;
  std::optional<PackageDecoder> decode_;
  std::vector<Variable> variables_;
  std::vector<std::string> lost_labels_;
  std::int64_t declared_rows_ = -1;
  readstat_compress_t compression_ = READSTAT_COMPRESS_NONE;
  std::size_t rows_offset_ = 0;
  std::size_t row_width_ = 0;
};

}  // namespace

std::optional<StatisticalTable> read_statistical_file(const Bytes& bytes,
                                                      const std::string& encoding) {
  const auto format = package_format(bytes);
  if (!format) return std::nullopt;
  if (format == PackageFormat::sas7bcat) {
    throw InputError("bad_file",
                     "{} is a SAS catalog, which holds value labels and no rows. Give the "
                     ".sas7bdat file, and keep the catalog beside it.",
                     bytes.name());
  }
  const PackageFile file{bytes, *format};
  check_package_file(file);
  return StatisticalReader(file, encoding).read();
}

}  // namespace evenhand::io
