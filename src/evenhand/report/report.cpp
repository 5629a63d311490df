#include "evenhand/report/report.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"
#include "evenhand/results/result_json.hpp"
#include "evenhand/results/shareable/shareable.hpp"
#include "evenhand/study/options/option_values.hpp"

namespace evenhand {
namespace {

report::Document shared_document(const TypedResult& result, int min_cell) {
  if (min_cell <= 1) return report::full_document(result);
  return report::full_document(make_shareable(result, min_cell, group_mention));
}

}  // namespace

ResultRef::ResultRef(const Json& json)
    : result_(std::make_shared<const TypedResult>(read_result(json))) {}

std::string render_terminal(const ResultRef& result, const TerminalStyle& style) {
  return report::to_terminal(report::brief_document(*result), style);
}

std::string render_html_fragment(const ResultRef& result) {
  return report::to_fragment(report::brief_document(*result));
}

std::string render_markdown(const ResultRef& result, int min_cell) {
  return report::to_markdown(shared_document(*result, min_cell));
}

std::string render_html(const ResultRef& result, int min_cell) {
  return report::to_page(shared_document(*result, min_cell));
}

void check_report_path(const std::string& path) {
  if (fold(path).ends_with(".html") || fold(path).ends_with(".md")) return;
  throw InputError("bad_option_value", "{@report} is {}; it must end in .html or .md.",
                   quote(path));
}

std::string render_report(const ResultRef& result, const std::string& path, int min_cell) {
  check_report_path(path);
  return fold(path).ends_with(".md") ? render_markdown(result, min_cell)
                                     : render_html(result, min_cell);
}

void write_report(const ResultRef& result, const std::string& path, int min_cell) {
  write_file(path, render_report(result, path, min_cell));
}

}  // namespace evenhand
