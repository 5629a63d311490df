#include <fmt/core.h>

#include <cctype>

#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {
namespace {

// Escapes what CommonMark and GitHub's extensions would read as markup, a link or a formula.
std::string markdown_text(std::string_view raw) {
  const std::string text = printable(raw.substr(std::min(raw.size(), raw.find_first_not_of(' '))));
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  const std::size_t after_digits = text.find_first_not_of("0123456789");
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool ends_word = at + 1 == text.size() || text[at + 1] == ' ';
    const bool starts_list =
        at == after_digits && (at == 0 ? (letter == '-' || letter == '+') && !is_word(1)
                                       : (letter == '.' || letter == ')') && ends_word);
    const bool links = (letter == ':' && !ends_word && text[at + 1] == '/') ||
                       (letter == '.' && at >= 3 && text.compare(at - 3, 3, "www") == 0);
    const bool stresses = letter == '_' && !(is_word(at - 1) && is_word(at + 1));
    if (starts_list || links || stresses ||
        std::string_view("\\`*[]<>|&~#$@").find(letter) != std::string_view::npos) {
      safe += '\\';
    }
    safe += letter;
  }
  return safe;
}

class MarkdownWriter {
 public:
  void write(const Heading& heading) { line(heading.minor ? "### " : "## ", heading.text); }
  void write(const Finding& finding) {
    line("### ", finding.title);
    for (const auto& text : finding.paragraphs) line("", text);
  }
  void write(const Paragraph& paragraph) { line("", paragraph.text); }
  void write(const List& list) {
    for (const auto& item : list.items) out += "- " + markdown_text(item) + "\n";
    out += '\n';
  }
  // The line starts with the program's name, so nothing in it can close the fence.
  void write(const ShellLine& shell) { out += "```sh\n" + shell.text + "\n```\n\n"; }
  void write(const Table& table) {
    for (const TableColumn& column : table.columns) out += "| " + markdown_text(column.title) + " ";
    out += "|\n";
    for (const TableColumn& column : table.columns) out += column.numeric ? "|---:" : "|---";
    out += "|\n";
    for (const auto& row : table.rows) {
      for (const TableCell& cell : row) out += "| " + markdown_text(on_one_line(cell)) + " ";
      out += "|\n";
    }
    out += '\n';
  }
  void write(const Choices& choices) {
    for (const Blocks& panel : choices.panels) write_blocks(*this, panel);
  }
  void write(const Folded& folded) {
    line("#### ", folded.title);
    write_blocks(*this, folded.blocks);
  }
  void write(const Highlights&) {}
  void write(const Charts&) {}

  void line(std::string_view marker, const std::string& text) {
    out += fmt::format("{}{}\n\n", marker, markdown_text(text));
  }

  std::string out;
};

}  // namespace

std::string to_markdown(const Document& document) {
  MarkdownWriter writer;
  writer.line("# ", document.title);
  writer.line("", document.subtitle);
  write_blocks(writer, document.blocks);
  writer.out.pop_back();
  return std::move(writer.out);
}

}  // namespace evenhand::report
