#pragma once

#include <memory>
#include <string>

#include "evenhand/base/json.hpp"
#include "evenhand/results/typed_result.hpp"

namespace evenhand {

struct TerminalStyle {
  /// In character cells.
  int width = 100;
  bool color = false;
};

/// A result by reference: its types, or its JSON, which is then read back into them.
class ResultRef {
 public:
  ResultRef(const TypedResult& result) : result_(std::shared_ptr<void>(), &result) {}
  ResultRef(const Json& json);

  const TypedResult& operator*() const { return *result_; }

 private:
  std::shared_ptr<const TypedResult> result_;
};

/// The short account of a result, finding first. It is for the person who has the data, and hides
/// no group.
std::string render_terminal(const ResultRef& result, const TerminalStyle& style);

/// The same account as script-free HTML with scoped styles, for a notebook's cell.
std::string render_html_fragment(const ResultRef& result);

/// The full report, to share: it says nothing of any set of fewer than `min_cell` people.
std::string render_markdown(const ResultRef& result, int min_cell);

/// As `render_markdown`, with charts, as one page that needs no other file and no network.
std::string render_html(const ResultRef& result, int min_cell);

/// Throws `InputError` unless the path ends in .html or .md. Call it before any work.
void check_report_path(const std::string& path);

/// The report in the format that the path's ending names.
std::string render_report(const ResultRef& result, const std::string& path, int min_cell);

/// Writes the report in the format that the path's ending names, whole or not at all.
void write_report(const ResultRef& result, const std::string& path, int min_cell);

}  // namespace evenhand
