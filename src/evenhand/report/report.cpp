#include "evenhand/report/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"

namespace evenhand {

std::string render_terminal(const Json& result, const TerminalStyle&) {
  return fmt::format("evenhand {}: {} rows used\n", result["command"].get<std::string>(),
                     result["rows"]["used"].dump());
}

std::string render_html_fragment(const Json& result) {
  return "<div>" + render_terminal(result, {}) + "</div>";
}

std::string render_markdown(const Json& result, int) { return render_terminal(result, {}); }

std::string render_html(const Json& result, int) {
  return "<!doctype html>" + render_html_fragment(result);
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
