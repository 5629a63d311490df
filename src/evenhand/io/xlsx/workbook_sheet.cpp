#include "evenhand/io/xlsx/workbook_sheet.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "evenhand/base/in_order.hpp"
#include "evenhand/io/csv/csv_grid.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/xlsx/workbook_xml.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kSheetColumns = 16'384;
// Excel stops at about a million rows, and other writers may go on.
constexpr std::size_t kSheetRows = 100'000'000;

/// Both count from 1, and are 0 if not given.
struct CellAddress {
  std::size_t column = 0;
  std::size_t row = 0;
};

CellAddress cell_address(std::string_view reference) {
  CellAddress address;
  for (; !reference.empty() && reference[0] >= 'A' && address.column <= kSheetColumns;
       reference.remove_prefix(1)) {
    address.column = address.column * 26 + (reference[0] & 0x1F);
  }
  std::from_chars(reference.data(), reference.data() + reference.size(), address.row);
  return address;
}

/// For the first row and the column of each merged range, its last row.
using Merges = std::map<std::pair<std::size_t, std::size_t>, std::size_t>;

Merges vertical_merges(std::string_view xml) {
  Merges merges;
  for (std::size_t at = 0; (at = xml.find("mergeCell ", at)) != std::string_view::npos;) {
    const std::size_t end = std::min(xml.find('>', at), xml.size());
    const std::string_view tag = xml.substr(at, end - at);
    const CellAddress first = cell_address(tag.substr(tag.find_first_of("\"'") + 1));
    const CellAddress last = cell_address(tag.substr(tag.find(':') + 1));
    if (last.row > first.row) merges[{first.row, first.column}] = last.row;
    at = end;
  }
  return merges;
}

// The rows that the sheet's tables declare to be their totals, with the first and last column.
using TotalsRows = std::multimap<std::size_t, std::pair<std::size_t, std::size_t>>;

TotalsRows declared_totals(const Archive& archive, const std::string& part) {
  TotalsRows rows;
  for (const auto& [id, link] : read_links(archive, part)) {
    if (link.first != "table") continue;
    const pugi::xml_document table = read_part(archive, link.second);
    const std::string_view range = table.document_element().attribute("ref").value();
    const CellAddress last = cell_address(range.substr(range.find(':') + 1));
    if (table.document_element().attribute("totalsRowCount").as_uint() > 0)
      rows.insert({last.row, {cell_address(range).column, last.column}});
  }
  return rows;
}

struct SheetRow {
  std::size_t number = 0;
  /// The cells that hold something, by rising column, as they are to be written.
  std::vector<std::pair<std::size_t, std::string>> cells;
};

// Line breaks become spaces, so that lines and rows are numbered alike.
std::string as_tab_separated(std::string cell) {
  if (std::ranges::none_of(cell, [](unsigned char c) { return c < ' ' || c == '"'; })) return cell;
  std::ranges::replace_if(cell, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return in_quotes(cell);
}

class SheetConverter {
 public:
  SheetConverter(const Archive& archive, const CellReader& cells, TotalsRows totals, Merges merges)
      : archive_(archive),
        cells_(cells),
        totals_(std::move(totals)),
        merges_(std::move(merges)),
        out_(std::make_shared<Bytes>(archive.bytes().name())) {}

  Text convert(ElementRuns& runs, bool head_only) {
    if (head_only) {
      for (std::string xml; filled_rows_ < 2 * kHeaderRows && !(xml = runs.next()).empty();)
        parse(xml)();
    } else {
      run_in_order([&]() -> OrderedTask {
        std::string xml = runs.next();
        if (xml.empty()) return {};
        return [this, xml = std::move(xml)]() mutable { return std::vector{parse(xml)}; };
      });
    }
    return {out_, 0, true, seen_.fraction, seen_.uncalculated, totals_rows_};
  }

 private:
  InOrder parse(std::string& xml) {
    const pugi::xml_document document = parse_xml(archive_, xml);
    std::vector<SheetRow> rows;
    CellReader::Seen seen;
    std::size_t letters = 0;
    for (const pugi::xml_node node : document.children()) {
      if (!is_named(node, "row")) continue;
      SheetRow row{node.attribute("r").as_ullong()};
      if (!rows.empty()) row.cells.reserve(rows.back().cells.size());
      std::size_t column = 0;
      for (const pugi::xml_node cell : node.children()) {
        if (!is_named(cell, "c")) continue;
        const std::size_t given = cell_address(cell.attribute("r").value()).column;
        if ((given != 0 && given <= column) || std::max(given, column + 1) > kSheetColumns) {
          throw damaged_workbook(archive_, "its cells are out of order");
        }
        column = std::max(given, column + 1);
        std::string text = cells_.text(cell, seen);
        require_room(letters += text.size());  // one shared text may fill any number of cells
        if (!text.empty()) row.cells.emplace_back(column, as_tab_separated(std::move(text)));
      }
      rows.push_back(std::move(row));
    }
    return [this, seen, rows = std::move(rows)]() mutable {
      seen_ = {seen_.fraction || seen.fraction, seen_.uncalculated || seen.uncalculated};
      for (SheetRow& row : rows) write(row);
      out_->append(std::exchange(lines_, {}));
    };
  }

  void write(SheetRow& row) {
    if (row.number == 0) row.number = written_rows_ + 1;
    if (row.number <= written_rows_ || row.number > kSheetRows) {
      throw damaged_workbook(archive_, "its rows are out of order");
    }
    lines_.append(row.number - 1 - std::exchange(written_rows_, row.number), '\n');
    for (auto [entry, end] = totals_.equal_range(row.number); entry != end; ++entry) {
      const auto is_in_table = [range = entry->second](const auto& cell) {
        return cell.first >= range.first && cell.first <= range.second;
      };
      if (std::erase_if(row.cells, is_in_table) > 0 && row.cells.empty()) ++totals_rows_;
    }
    if (!row.cells.empty()) {
      ++filled_rows_;
      if (!merges_.empty()) fill_merged(row);
    }
    std::size_t at = 1;
    for (const auto& [column, text] : row.cells) {
      lines_.append(column - std::exchange(at, column), '\t') += text;
    }
    lines_ += '\n';
    require_room(out_->size() + lines_.size());
  }

  void fill_merged(SheetRow& row) {
    std::erase_if(open_merges_, [&](const auto& merge) { return merge.second.first < row.number; });
    std::map<std::size_t, std::string> cells(row.cells.begin(), row.cells.end());
    for (const auto& [column, merge] : open_merges_) cells[column] = merge.second;
    for (const auto& [column, text] : row.cells) {
      const auto starts = merges_.find({row.number, column});
      if (starts != merges_.end()) open_merges_[column] = {starts->second, text};
    }
    row.cells.assign(cells.begin(), cells.end());
  }

  void require_room(std::size_t letters) const {
    if (letters > most_unpacked(archive_.bytes().size())) throw unpacks_too_far(archive_.bytes());
  }

  const Archive& archive_;
  const CellReader& cells_;
  TotalsRows totals_;
  std::size_t totals_rows_ = 0;
  Merges merges_;
  /// By column: the last row of the range, and its value.
  std::map<std::size_t, std::pair<std::size_t, std::string>> open_merges_;
  std::shared_ptr<Bytes> out_;
  std::string lines_;
  std::size_t written_rows_ = 0;
  std::size_t filled_rows_ = 0;
  CellReader::Seen seen_;
};

}  // namespace

Text read_sheet(const Archive& archive, const std::string& part, const CellReader& cells,
                bool head_only) {
  const TotalsRows totals = declared_totals(archive, part);
  ElementRuns runs(archive, part, "sheetData", "row");
  Text sheet = SheetConverter(archive, cells, totals, {}).convert(runs, head_only);
  if (head_only) return sheet;
  // Merged ranges are listed after the rows, so a sheet that has them is read again.
  Merges merges = vertical_merges(runs.rest());
  if (merges.empty()) return sheet;
  ElementRuns again(archive, part, "sheetData", "row");
  return SheetConverter(archive, cells, totals, std::move(merges)).convert(again, false);
}

}  // namespace evenhand::io
