#pragma once

#include <cmath>
#include <string>
#include <variant>
#include <vector>

/// What a report says, free of any format. All text is plain: each renderer escapes it.
namespace evenhand::report {

enum class Tone { plain, good, bad, unsure, chosen };

struct Heading {
  std::string text;
  bool minor = false;
};

/// An answer: one line, and the sentences that support it.
struct Finding {
  Tone tone = Tone::plain;
  std::string title;
  std::vector<std::string> paragraphs;
};

struct Paragraph {
  std::string text;
  /// An aid to reading, set in a quieter style.
  bool aside = false;
};

struct List {
  std::vector<std::string> items;
};

/// A line for a shell, already quoted.
struct ShellLine {
  std::string text;
};

struct TableCell {
  std::string text;
  /// An interval, or the like.
  std::string detail;
  Tone tone = Tone::plain;
};

struct TableColumn {
  std::string title;
  bool numeric = true;
  /// A narrow terminal may leave it out, the last such column first.
  bool optional = false;
};

/// The first column names the rows.
struct Table {
  std::vector<TableColumn> columns;
  std::vector<std::vector<TableCell>> rows;
};

/// The few figures that matter most, shown large. The text says the same, so only a page has them.
struct Highlights {
  struct Item {
    std::string label;
    std::string figure;
    std::string detail;
  };
  std::vector<Item> items;
};

/// A figure and its limits; NaN where there is none.
struct Ranged {
  double value = NAN;
  double low = NAN;
  double high = NAN;
};

/// assets/charts.js turns each kind into Vega-Lite.
struct Chart {
  struct Axis {
    std::string title;
    bool percent = false;
    /// A value to mark with a line, and its name.
    double mark = NAN;
    std::string mark_name;
  };
  struct Point {
    /// Positions in `series` and in `names`.
    std::size_t series = 0;
    std::size_t name = 0;
    Ranged x;
    Ranged y;
  };
  /// "intervals": a panel for each series and a row for each name. "curves": lines in the unit
  /// square. "path": lines along a strength. "frontier": named points that can be chosen. "steps":
  /// a line that is level between its points.
  std::string kind;
  std::string title;
  Axis x;
  Axis y;
  std::vector<std::string> series;
  std::vector<std::string> names;
  std::vector<Point> points;
};

/// Charts that stand side by side where there is room.
struct Charts {
  std::vector<Chart> charts;
};

struct Block;

/// A frontier chart, and what to show for each of its points.
struct Choices {
  Chart chart;
  std::vector<std::vector<Block>> panels;
  std::size_t first = 0;
};

/// Detail that a page keeps folded until it is asked for.
struct Folded {
  std::string title;
  std::vector<Block> blocks;
};

struct Block : std::variant<Heading, Finding, Paragraph, List, ShellLine, Table, Highlights, Charts,
                            Choices, Folded> {
  using variant::variant;
};

using Blocks = std::vector<Block>;

struct Document {
  std::string title;
  std::string subtitle;
  Blocks blocks;
};

/// Calls the writer's `write` for each block.
template <class Writer>
void write_blocks(Writer& writer, const Blocks& blocks) {
  for (const Block& block : blocks)
    std::visit([&](const auto& each) { writer.write(each); }, block);
}

}  // namespace evenhand::report
