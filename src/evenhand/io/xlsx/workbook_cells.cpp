#include "evenhand/io/xlsx/workbook_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "evenhand/base/text.hpp"
#include "evenhand/data/numbers.hpp"
#include "evenhand/data/temporal.hpp"
#include "evenhand/io/xlsx/workbook_xml.hpp"

namespace evenhand::io {
namespace {

// Plain text, or runs of formatted text.
std::string rich_text(pugi::xml_node holder) {
  std::string text;
  for (const pugi::xml_node part : holder.children()) {
    if (is_named(part, "t")) text += text_in(part);
    if (is_named(part, "r")) text += text_in(child_named(part, "t"));
  }
  return text;
}

// ECMA-376 part 1, 18.8.30, with the ranges that East Asian versions use for dates.
bool is_built_in_date(unsigned id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
         (id >= 50 && id <= 58);
}

// Whether a format's code has a letter for a part of a date or time, outside its literal text.
bool is_date_format(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char letter = code[at];
    if (letter == '"' || letter == '[') {
      at = std::min(code.find(letter == '"' ? '"' : ']', at + 1), code.size());
    } else if (letter == '\\' || letter == '_' || letter == '*') {
      ++at;
    } else if (std::string_view("dmyhsDMYHS").find(letter) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

bool is_elapsed_format(std::string_view code) {
  const std::string folded = fold(code);
  return std::ranges::any_of(
      std::array{"[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]"},
      [&](const char* part) { return folded.find(part) != std::string::npos; });
}

}  // namespace

CellReader::CellReader(const Archive& archive, Parts parts, const ReadOptions& options)
    : archive_(archive),
      parts_(std::move(parts)),
      as_stored_(options.as_stored),
      mark_(decimal_mark(options.decimal).value_or('.')) {
  read_styles(parts_.styles);
  if (!archive.has(parts_.strings)) return;
  ElementRuns runs(archive, parts_.strings, "sst", "si");
  for (std::string xml; !(xml = runs.next()).empty();) {
    const pugi::xml_document items = parse_xml(archive, xml);
    for (const pugi::xml_node item : items.children()) {
      if (is_named(item, "si")) strings_.push_back(rich_text(item));
    }
  }
  runs.rest();  // the checksum comes at the end
}

void CellReader::read_styles(const std::string& part) {
  const pugi::xml_document document = read_part(archive_, part);
  const pugi::xml_node root = document.document_element();
  std::map<unsigned, Style> custom;
  for (const pugi::xml_node format : child_named(root, "numFmts").children()) {
    const std::string_view code = format.attribute("formatCode").value();
    const bool zeros = code.size() < 20 && code.find_first_not_of('0') == std::string_view::npos;
    custom[format.attribute("numFmtId").as_uint()] = {is_date_format(code), is_elapsed_format(code),
                                                      zeros ? code.size() : 0};
  }
  for (const pugi::xml_node style : child_named(root, "cellXfs").children()) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    styles_.push_back(custom.contains(id) ? custom[id] : Style{is_built_in_date(id), id == 46});
  }
}

std::string CellReader::text(pugi::xml_node cell, Seen& seen) const {
  const std::string_view type = cell.attribute("t").value();
  if (type == "inlineStr") return rich_text(child_named(cell, "is"));
  const pugi::xml_node value = child_named(cell, "v");
  const std::string_view stored = value.text().get();
  // XlsxWriter stores 0 in place of every result.
  const bool placeholder = parts_.recalculates && stored == "0" && !child_named(cell, "f").empty();
  if (stored.empty() || placeholder) {
    const pugi::xml_node formula = child_named(cell, "f");
    if (formula.empty() || (type == "str" && !value.empty())) return "";
    seen.uncalculated = true;
    return fmt::format("={}", formula.text().get());
  }
  if (type == "s") {
    const std::size_t index = value.text().as_ullong();
    if (index >= strings_.size()) throw damaged_workbook(archive_, "a cell's text is missing");
    return strings_.text(index);
  }
  if (type == "b") return stored == "0" || stored == "false" ? "FALSE" : "TRUE";
  if (!type.empty() && type != "n") return text_in(value);
  const std::size_t style = cell.attribute("s").as_uint();
  std::string text = number(stored, style < styles_.size() ? styles_[style] : Style{});
  seen.fraction = seen.fraction || text.find(mark_) != std::string::npos;
  return text;
}

std::string CellReader::number(std::string_view stored, Style style) const {
  constexpr double kLastDate = 2958466;
  const bool elapsed = style.elapsed && !as_stored_;
  const bool whole = std::ranges::all_of(stored, [](char c) { return c >= '0' && c <= '9'; });
  if (whole && !style.date && !elapsed) {
    return std::string(style.digits - std::min(style.digits, stored.size()), '0').append(stored);
  }
  const auto value = plain_number(stored);
  if (!value) return std::string(stored);
  if (std::abs(*value) < kLastDate && (elapsed || (style.date && *value >= 0))) {
    // The number is one of days, and holds no more than milliseconds.
    const Temporal::Nanoseconds tick = as_stored_ ? Temporal::kSecond : Temporal::kSecond / 1000;
    const Temporal::Nanoseconds ticks_a_day = Temporal::kDay / tick;
    const auto span = std::llround(*value * static_cast<double>(ticks_a_day)) * tick;
    if (elapsed || *value < 1) return Temporal{Temporal::Kind::span, span}.text();
    // Up to 1970. Excel counts a 29 February 1900 that never was.
    const int days_before = parts_.dates_from_1904 ? 24107 : 25569 - (*value < 60 ? 1 : 0);
    return Temporal{Temporal::Kind::moment, span - days_before * Temporal::kDay}.text();
  }
  std::string text = number_text(*value);
  std::ranges::replace(text, '.', mark_);
  return text;
}

}  // namespace evenhand::io
