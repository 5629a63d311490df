#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "evenhand/base/text.hpp"
#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {
namespace {

constexpr int kGutter = 2;
constexpr int kWidestProse = 100;
// Select Graphic Rendition codes.
constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";

std::string_view rendition(Tone tone) {
  constexpr std::string_view kByTone[] = {"", "1;34", "1;31", "1;33", kBold};
  return kByTone[static_cast<int>(tone)];
}

int longest_word(const std::string& text) {
  int longest = 1;
  for (const auto& word : split(text, ' ')) longest = std::max(longest, display_width(word));
  return longest;
}

// A table's column as printable text, with its title first.
struct PrintedColumn {
  std::vector<std::string> texts;
  std::vector<std::string_view> renditions;
  bool numeric = false;
  bool optional = false;
  int width = 1;
  /// What it may be squeezed to by wrapping its words.
  int least = 1;
};

PrintedColumn printed_column(const Table& table, std::size_t at, int window) {
  constexpr int kShortTitle = 12;
  constexpr int kSqueezed = 22;
  const TableColumn& column = table.columns[at];
  PrintedColumn printed{{printable(column.title)}, {kFaint}, column.numeric, column.optional};
  for (const auto& row : table.rows) {
    printed.texts.push_back(printable(on_one_line(row[at])));
    printed.renditions.push_back(rendition(row[at].tone));
    printed.width = std::max(printed.width, display_width(printed.texts.back()));
  }
  const std::string& title = printed.texts[0];
  const int widest = (window - kGutter) / 2;
  printed.width = std::max(printed.width, std::min(widest, longest_word(title)));
  const int squeezed = at == 0 ? std::max(kSqueezed, window / 3) : kSqueezed;
  printed.least = std::min({printed.width, widest, printed.numeric ? widest : squeezed});
  printed.width = std::max(printed.width, std::min(kShortTitle, display_width(title)));
  while (printed.width < kSqueezed && wrap(title, printed.width).size() > 3) ++printed.width;
  return printed;
}

class TerminalWriter {
 public:
  explicit TerminalWriter(const TerminalStyle& style)
      : width_(std::max(20, style.width)), color_(style.color) {}

  void prose(const std::string& text, std::string_view style = "", std::string_view lead = "") {
    const int indent = static_cast<int>(lead.size());
    std::string start(lead);
    for (const auto& line : wrap(printable(text), std::min(width_, kWidestProse) - indent)) {
      out += start + paint(line, style) + "\n";
      start.assign(indent, ' ');
    }
  }

  void write(const Heading& heading) {
    part();
    prose(heading.text, kBold);
    joined_ = true;
  }
  void write(const Finding& finding) {
    part();
    prose(finding.title, finding.tone == Tone::plain ? kBold : rendition(finding.tone));
    for (const auto& text : finding.paragraphs) prose(text, "", "  ");
  }
  void write(const Paragraph& paragraph) {
    if (!paragraph.aside) part();
    prose(paragraph.text, paragraph.aside ? kFaint : "");
  }
  void write(const List& list) {
    part();
    for (const auto& item : list.items) prose(item, "", "- ");
  }
  // Never wrapped, so that it can be copied.
  void write(const ShellLine& line) { out += "  " + line.text + "\n"; }
  void write(const Folded& folded) {
    write(Heading{folded.title});
    write_blocks(*this, folded.blocks);
  }
  void write(const Highlights&) {}
  void write(const Charts&) {}
  void write(const Choices&) {}

  // Columns that do not fit continue in a further table, under the same row names.
  void write(const Table& table) {
    std::vector<PrintedColumn> all;
    all.reserve(table.columns.size());
    for (std::size_t at = 0; at < table.columns.size(); ++at)
      all.push_back(printed_column(table, at, width_));
    for (std::size_t at = all.size() - 1; at > 0 && span(all, &PrintedColumn::least) > width_;
         --at) {
      if (all[at].optional) all.erase(all.begin() + at);
    }
    std::vector<PrintedColumn> columns;
    for (const PrintedColumn& next : all) {
      if (columns.size() > 1 &&
          span(columns, &PrintedColumn::least) + kGutter + next.least > width_)
        print(std::exchange(columns, {all[0]}));
      columns.push_back(next);
    }
    print(std::move(columns));
  }

  std::string out;

 private:
  void part() {
    if (!std::exchange(joined_, false) && !out.empty()) out += '\n';
  }

  std::string paint(const std::string& text, std::string_view style) const {
    return color_ && !style.empty() && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text)
                                                     : text;
  }

  static int span(const std::vector<PrintedColumn>& columns, int PrintedColumn::* measure) {
    return std::accumulate(
        columns.begin(), columns.end(), -kGutter,
        [&](int sum, const PrintedColumn& printed) { return sum + kGutter + printed.*measure; });
  }

  void print(std::vector<PrintedColumn> columns) {
    for (int excess = span(columns, &PrintedColumn::width) - width_; excess > 0; --excess) {
      --std::ranges::max_element(columns, {}, [](const PrintedColumn& printed) {
          return printed.width - printed.least;
        })->width;
    }
    part();
    for (std::size_t row = 0; row < columns[0].texts.size(); ++row) {
      print_row(columns, row);
      if (row == 0)
        out += paint(std::string(span(columns, &PrintedColumn::width), '-'), kFaint) + "\n";
    }
  }

  void print_row(const std::vector<PrintedColumn>& columns, std::size_t row) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (const PrintedColumn& printed : columns)
      height = std::max(height, cells.emplace_back(wrap(printed.texts[row], printed.width)).size());
    // Titles stand on the rule; cells hang from the top of their row.
    for (auto& lines : cells)
      lines.insert(row == 0 ? lines.begin() : lines.end(), height - lines.size(), "");
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t at = 0; at < columns.size(); ++at) {
        const std::string text = paint(cells[at][line], columns[at].renditions[row]);
        const std::string gap(std::max(0, columns[at].width - display_width(cells[at][line])), ' ');
        out += columns[at].numeric ? gap + text : text + gap;
        out.append(kGutter, ' ');
      }
      out.erase(out.find_last_not_of(' ') + 1);
      out += '\n';
    }
  }

  int width_;
  bool color_;
  /// Whether the next block follows with no empty line.
  bool joined_ = false;
};

}  // namespace

std::string to_terminal(const Document& document, const TerminalStyle& style) {
  TerminalWriter writer(style);
  write_blocks(writer, document.blocks);
  return std::move(writer.out);
}

}  // namespace evenhand::report
