#include "evenhand/report/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/report/privacy/shareable.hpp"
#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand {
namespace {

report::Document full_document(const Json& result, int min_cell) {
  if (min_cell <= 1) return report::compose(result, true);
  return report::compose(report::shareable(result, min_cell), true);
}

}  // namespace

std::string render_terminal(const Json& result, const TerminalStyle& style) {
  return report::to_terminal(report::compose(result, false), style);
}

std::string render_html_fragment(const Json& result) {
  return report::to_fragment(report::compose(result, false));
}

std::string render_markdown(const Json& result, int min_cell) {
  return report::to_markdown(full_document(result, min_cell));
}

std::string render_html(const Json& result, int min_cell) {
  return report::to_page(full_document(result, min_cell));
}

void check_report_path(const std::string& path) {
  if (fold(path).ends_with(".html") || fold(path).ends_with(".md")) return;
  throw InputError(fmt::format("--report is {}; it must end in .html or .md.", quote(path)));
}

void write_report(const Json& result, const std::string& path, int min_cell) {
  check_report_path(path);
  write_file(path, fold(path).ends_with(".md") ? render_markdown(result, min_cell)
                                               : render_html(result, min_cell));
}

}  // namespace evenhand
