#pragma once

#include <string>

#include "evenhand/report/document.hpp"
#include "evenhand/report/report.hpp"

namespace evenhand::report {

std::string to_terminal(const Document& document, const TerminalStyle& style);
std::string to_markdown(const Document& document);
std::string to_page(const Document& document);
std::string to_fragment(const Document& document);

/// A cell on one line: "0.084 (0.039 to 0.142)".
inline std::string on_one_line(const TableCell& cell) {
  return cell.detail.empty() ? cell.text : cell.text + " (" + cell.detail + ")";
}

}  // namespace evenhand::report
