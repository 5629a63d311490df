#include "evenhand/io/xlsx/workbook_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>

#include "evenhand/base/text.hpp"
#include "evenhand/io/xlsx/workbook_xml.hpp"

namespace evenhand::io {
namespace {

// Plain text, or runs of formatted text. Control characters are stored as in `_x000D_`.
std::string rich_text(pugi::xml_node holder) {
  std::string text;
  for (const pugi::xml_node part : holder.children()) {
    if (is_named(part, "t")) text += part.text().get();
    if (is_named(part, "r")) text += child_named(part, "t").text().get();
  }
  std::string plain;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find("_x00", at)) != std::string::npos; ++at) {
    unsigned letter = 0;
    if (at < copied || at + 6 >= text.size() || text[at + 6] != '_' ||
        std::from_chars(&text[at + 4], &text[at + 6], letter, 16).ptr != &text[at + 6] ||
        letter > 0x7F) {
      continue;
    }
    plain.append(text, copied, at - copied) += letter < ' ' ? ' ' : static_cast<char>(letter);
    copied = at + 7;
  }
  return copied == 0 ? text : plain.append(text, copied);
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

std::string date_text(double serial, bool from_1904) {
  using namespace std::chrono;
  const auto all = static_cast<std::int64_t>(std::round(serial * 86400));
  std::string time = fmt::format("{:02}:{:02}:{:02}", all / 3600 % 24, all / 60 % 60, all % 60);
  if (serial < 1) return time;
  // Excel counts a 29 February 1900 that never was.
  const sys_days origin = from_1904 ? 1904y / 1 / 1 : 1899y / 12 / (serial < 60 ? 31 : 30);
  const year_month_day date = origin + days(all / 86400);
  return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     all % 86400 == 0 ? "" : " " + time);
}

}  // namespace

CellReader::CellReader(const Archive& archive, const Parts& parts, char mark)
    : archive_(archive),
      dates_from_1904_(parts.dates_from_1904),
      recalculates_(parts.recalculates),
      mark_(mark) {
  read_styles(parts.styles);
  if (!archive.has(parts.strings)) return;
  ElementRuns runs(archive, parts.strings, "sst", "si");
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
    custom[format.attribute("numFmtId").as_uint()] = {is_date_format(code),
                                                      zeros ? code.size() : 0};
  }
  for (const pugi::xml_node style : child_named(root, "cellXfs").children()) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    styles_.push_back(custom.contains(id) ? custom[id] : Style{is_built_in_date(id)});
  }
}

std::string CellReader::text(pugi::xml_node cell, Seen& seen) const {
  const std::string_view type = cell.attribute("t").value();
  if (type == "inlineStr") return rich_text(child_named(cell, "is"));
  const pugi::xml_node value = child_named(cell, "v");
  const std::string_view stored = value.text().get();
  // XlsxWriter stores 0 in place of every result.
  const bool placeholder = recalculates_ && stored == "0" && !child_named(cell, "f").empty();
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
  if (!type.empty() && type != "n") return std::string(stored);
  const std::size_t style = cell.attribute("s").as_uint();
  std::string text = number(stored, style < styles_.size() ? styles_[style] : Style{});
  seen.fraction = seen.fraction || text.find(mark_) != std::string::npos;
  return text;
}

std::string CellReader::number(std::string_view stored, Style style) const {
  constexpr double kLastDate = 2958466;
  const bool whole = std::ranges::all_of(stored, [](char c) { return c >= '0' && c <= '9'; });
  if (whole && !style.date) {
    return std::string(style.digits - std::min(style.digits, stored.size()), '0').append(stored);
  }
  const auto value = plain_number(stored);
  if (!value) return std::string(stored);
  if (style.date && *value >= 0 && *value < kLastDate) return date_text(*value, dates_from_1904_);
  std::string text = number_text(*value);
  std::ranges::replace(text, '.', mark_);
  return text;
}

}  // namespace evenhand::io
