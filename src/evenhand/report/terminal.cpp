#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "evenhand/base/text.hpp"
#include "evenhand/report/plain_text.hpp"
#include "evenhand/report/renderers.hpp"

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
struct Strip {
  std::vector<std::string> texts;
  std::vector<std::string_view> renditions;
  bool numeric = false;
  bool optional = false;
  int width = 1;
  /// What it may be squeezed to by wrapping its words.
  int least = 1;
};

Strip make_strip(const Table& table, std::size_t at, int window) {
  constexpr int kShortTitle = 12;
  constexpr int kSqueezed = 22;
  const TableColumn& column = table.columns[at];
  Strip strip{{printable(column.title)}, {kFaint}, column.numeric, column.optional};
  for (const auto& row : table.rows) {
    strip.texts.push_back(printable(on_one_line(row[at])));
    strip.renditions.push_back(rendition(row[at].tone));
    strip.width = std::max(strip.width, display_width(strip.texts.back()));
  }
  const std::string& title = strip.texts[0];
  const int widest = (window - kGutter) / 2;
  strip.width = std::max(strip.width, std::min(widest, longest_word(title)));
  const int squeezed = at == 0 ? std::max(kSqueezed, window / 3) : kSqueezed;
  strip.least = std::min({strip.width, widest, strip.numeric ? widest : squeezed});
  strip.width = std::max(strip.width, std::min(kShortTitle, display_width(title)));
  while (strip.width < kSqueezed && wrap(title, strip.width).size() > 3) ++strip.width;
  return strip;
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
    std::vector<Strip> all;
    all.reserve(table.columns.size());
    for (std::size_t at = 0; at < table.columns.size(); ++at)
      all.push_back(make_strip(table, at, width_));
    for (std::size_t at = all.size() - 1; at > 0 && span(all, &Strip::least) > width_; --at) {
      if (all[at].optional) all.erase(all.begin() + at);
    }
    std::vector<Strip> strips;
    for (const Strip& next : all) {
      if (strips.size() > 1 && span(strips, &Strip::least) + kGutter + next.least > width_)
        print(std::exchange(strips, {all[0]}));
      strips.push_back(next);
    }
    print(std::move(strips));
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

  static int span(const std::vector<Strip>& strips, int Strip::* measure) {
    return std::accumulate(
        strips.begin(), strips.end(), -kGutter,
        [&](int sum, const Strip& strip) { return sum + kGutter + strip.*measure; });
  }

  void print(std::vector<Strip> strips) {
    for (int excess = span(strips, &Strip::width) - width_; excess > 0; --excess) {
      --std::ranges::max_element(strips, {}, [](const Strip& strip) {
          return strip.width - strip.least;
        })->width;
    }
    part();
    for (std::size_t row = 0; row < strips[0].texts.size(); ++row) {
      print_row(strips, row);
      if (row == 0) out += paint(std::string(span(strips, &Strip::width), '-'), kFaint) + "\n";
    }
  }

  void print_row(const std::vector<Strip>& strips, std::size_t row) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (const Strip& strip : strips)
      height = std::max(height, cells.emplace_back(wrap(strip.texts[row], strip.width)).size());
    // Titles stand on the rule; cells hang from the top of their row.
    for (auto& lines : cells)
      lines.insert(row == 0 ? lines.begin() : lines.end(), height - lines.size(), "");
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t at = 0; at < strips.size(); ++at) {
        const std::string text = paint(cells[at][line], strips[at].renditions[row]);
        const std::string gap(std::max(0, strips[at].width - display_width(cells[at][line])), ' ');
        out += strips[at].numeric ? gap + text : text + gap;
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
