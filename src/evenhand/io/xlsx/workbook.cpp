
#include <algorithm>
#include <map>

#include "evenhand/base/text.hpp"
#include "evenhand/io/csv/csv_layout.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/xlsx/workbook_sheet.hpp"
#include "evenhand/io/xlsx/workbook_xml.hpp"

// A sheet is turned into tab-separated text, so that titles, totals and the like are dealt with as
// in any other table.
namespace evenhand::io {
namespace {

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

struct Contents {
  std::vector<Sheet> sheets;
  CellReader::Parts parts;
};

Contents read_contents(const Archive& archive, const std::string& main_part) {
  Contents contents{{}, {"xl/sharedStrings.xml", "xl/styles.xml"}};
  auto links = read_links(archive, main_part);
  for (const auto& [id, link] : links) {
    if (link.first == "sharedStrings") contents.parts.strings = link.second;
    if (link.first == "styles") contents.parts.styles = link.second;
  }
  const pugi::xml_document book = read_part(archive, main_part);
  const pugi::xml_node root = book.document_element();
  contents.parts.dates_from_1904 = child_named(root, "workbookPr").attribute("date1904").as_bool();
  contents.parts.recalculates = child_named(root, "calcPr").attribute("fullCalcOnLoad").as_bool();
  for (const pugi::xml_node sheet : child_named(root, "sheets").children()) {
    const pugi::xml_attribute id = sheet.find_attribute(
        [](pugi::xml_attribute each) { return std::string_view(each.name()).ends_with(":id"); });
    const auto& [type, part] = links[id.value()];
    if (type != "worksheet") continue;  // a chart
    const std::string_view state = sheet.attribute("state").as_string("visible");
    contents.sheets.push_back({sheet.attribute("name").value(), part, state != "visible"});
  }
  if (contents.sheets.empty()) throw damaged_workbook(archive, "it has no sheet");
  return contents;
}

const Sheet& sheet_named(const std::vector<Sheet>& sheets, const InputFile& input) {
  std::vector<std::string> names;
  for (const Sheet& sheet : sheets) {
    if (fold(sheet.name) == fold(input.options.sheet)) return sheet;
    names.push_back(sheet.name);
  }
  throw InputError("unknown_value", "{@sheet}: {} has no sheet {}. {}", input.name,
                   quote(input.options.sheet), nearest(input.options.sheet, names));
}

CsvLayout sheet_layout(const Text& text, const InputFile& input) {
  ReadOptions options = input.options;
  options.separator = "tab";
  return find_layout(text, options, input.named);
}

// The sheet with most of the named columns, a visible one before a hidden one. With none of them
// anywhere, it is the widest.
const Sheet& choose_sheet(const std::vector<Sheet>& sheets, const Archive& archive,
                          const CellReader& cells, const InputFile& input) {
  if (!input.options.sheet.empty()) return sheet_named(sheets, input);
  if (sheets.size() == 1) return sheets.front();
  using Merit = std::tuple<std::size_t, bool, std::size_t>;
  std::map<Merit, std::vector<const Sheet*>> ranked;
  for (const Sheet& sheet : sheets) {
    const Text head = read_sheet(archive, sheet.part, cells, true);
    if (trim(head.bytes->text(0, head.bytes->size())).empty()) continue;
    const CsvLayout layout = sheet_layout(head, input);
    ranked[{layout.matches, !sheet.hidden, layout.matches == 0 ? layout.names.size() : 0}]
        .push_back(&sheet);
  }
  if (ranked.empty()) return sheets.front();
  const std::vector<const Sheet*>& best = ranked.rbegin()->second;
  if (best.size() == 1) return *best.front();
  std::vector<std::string> names;
  names.reserve(best.size());
  for (const Sheet* sheet : best) names.push_back(sheet->name);
  throw InputError("ambiguous_sheet",
                   "{} has several sheets that could be meant: {}. Choose one with {@sheet}.",
                   input.name, quote_all(names));
}

}  // namespace

std::unique_ptr<TableSource> open_workbook(InputFile input, const Archive& archive) {
  std::string main_part = "xl/workbook.xml";
  for (const auto& [id, link] : read_links(archive, "")) {
    if (link.first == "officeDocument") main_part = link.second;
  }
  if (archive.has("content.xml") || main_part.ends_with(".bin"))
    throw InputError("bad_file",
                     "{} is a workbook of a kind that is not read. Save it as xlsx or CSV.",
                     input.name);
  if (!archive.has(main_part)) return nullptr;
  const Contents contents = read_contents(archive, main_part);
  const CellReader cells(archive, contents.parts, input.options);
  const Sheet& sheet = choose_sheet(contents.sheets, archive, cells, input);
  const Text text = read_sheet(archive, sheet.part, cells, false);

  if (contents.sheets.size() > 1 && input.options.sheet.empty()) {
    input.notes.push_back(Message("sheet_chosen",
                                  "Read the sheet {} of {}; {@sheet} chooses another.",
                                  quote(sheet.name), input.name)
                              .about_nobody());
  }
  return open_csv(input, text, sheet_layout(text, input));
}

}  // namespace evenhand::io
