#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "evenhand/data/column.hpp"
#include "evenhand/io/archive.hpp"
#include "evenhand/io/open.hpp"

namespace evenhand::io {

/// Turns a workbook's cells into the text that a CSV file would hold: numbers in full whatever
/// their display, dates as in ISO 8601, and a formula as its last result.
class CellReader {
 public:
  struct Parts {
    std::string strings;
    std::string styles;
    bool dates_from_1904 = false;
    /// Whether its writer left the formulas for a spreadsheet program to calculate.
    bool recalculates = false;
  };

  /// Numbers are written with the decimal mark of the options.
  CellReader(const Archive& archive, Parts parts, const ReadOptions& options);

  /// What kinds of cell have turned up.
  struct Seen {
    bool fraction = false;
    /// A formula without a stored result, which reads as itself.
    bool uncalculated = false;
  };

  /// Thread-safe.
  std::string text(pugi::xml_node cell, Seen& seen) const;

 private:
  struct Style {
    bool date = false;
    /// As `[h]:mm` shows more than 24 hours.
    bool elapsed = false;
    /// A format such as `00000` shows a code with its leading zeros.
    std::size_t digits = 0;
  };

  void read_styles(const std::string& part);
  std::string number(std::string_view stored, Style style) const;

  const Archive& archive_;
  Identifiers strings_;
  std::vector<Style> styles_;
  Parts parts_;
  bool as_stored_;
  char mark_;
};

}  // namespace evenhand::io
