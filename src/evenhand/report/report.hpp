#pragma once

#include <string>

#include "evenhand/study/json.hpp"

namespace evenhand {

struct TerminalStyle {
  /// In character cells.
  int width = 100;
  bool color = false;
};

/// The short account of a result, finding first. It is for the person who has the data, and hides
/// no group.
std::string render_terminal(const Json& result, const TerminalStyle& style);

/// The same account as script-free HTML with scoped styles, for a notebook's cell.
std::string render_html_fragment(const Json& result);

/// The full report, to share: it says nothing of any set of fewer than `min_cell` people.
std::string render_markdown(const Json& result, int min_cell);
/// As `render_markdown`, with charts, as one page that needs no other file and no network.
std::string render_html(const Json& result, int min_cell);

/// Throws `InputError` unless the path ends in .html or .md. Call it before any work.
void check_report_path(const std::string& path);

/// Writes the report in the format that the path's ending names, whole or not at all.
void write_report(const Json& result, const std::string& path, int min_cell);

}  // namespace evenhand
