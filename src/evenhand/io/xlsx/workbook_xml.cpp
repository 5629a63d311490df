#include "evenhand/io/xlsx/workbook_xml.hpp"

#include <fmt/core.h>
#include <unicode/unistr.h>

#include <charconv>

#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

constexpr unsigned kXmlOptions = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_fragment |
                                 pugi::parse_ws_pcdata_single | pugi::parse_embed_pcdata;

}  // namespace

bool is_named(pugi::xml_node node, std::string_view name) {
  const std::string_view full = node.name();
  return full.ends_with(name) &&
         (full.size() == name.size() || full[full.size() - name.size() - 1] == ':');
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return is_named(child, name); });
}

std::string text_in(pugi::xml_node node) {
  std::string text = node.value();
  for (const pugi::xml_node piece : node.children()) text += piece.value();
  if (text.find("_x") == std::string::npos) return text;
  icu::UnicodeString letters;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find("_x", std::max(at, copied))) <
                           text.size() - std::min<std::size_t>(6, text.size());
       ++at) {
    std::uint16_t unit = 0;  // of UTF-16
    if (text[at + 6] != '_' ||
        std::from_chars(&text[at + 2], &text[at + 6], unit, 16).ptr != &text[at + 6])
      continue;
    letters += icu::UnicodeString::fromUTF8(text.substr(copied, at - copied));
    letters += unit < ' ' ? u' ' : static_cast<char16_t>(unit);
    copied = at + 7;
  }
  std::string plain;
  return letters.toUTF8String(plain) + text.substr(copied);
}

std::map<std::string, std::pair<std::string, std::string>> read_links(
    const Archive& archive, const std::filesystem::path& part) {
  std::map<std::string, std::pair<std::string, std::string>> links;
  const pugi::xml_document list =
      read_part(archive, part.parent_path() / "_rels" / (part.filename().string() + ".rels"));
  for (const pugi::xml_node link : list.document_element().children()) {
    const std::filesystem::path target =
        "/" / part.parent_path() / link.attribute("Target").value();
    links[link.attribute("Id").value()] = {
        std::filesystem::path(link.attribute("Type").value()).filename(),
        target.lexically_normal().relative_path()};
  }
  return links;
}

InputError damaged_workbook(const Archive& archive, std::string_view reason) {
  return InputError{"bad_file", "{} cannot be read as a workbook: {}.", archive.bytes().name(),
                    reason};
}

pugi::xml_document parse_xml(const Archive& archive, std::string& xml) {
  pugi::xml_document document;
  xml += '\n';  // in place, pugixml takes the last byte for its own
  const auto result =
      document.load_buffer_inplace(xml.data(), xml.size(), kXmlOptions, pugi::encoding_utf8);
  if (!result) throw damaged_workbook(archive, result.description());
  return document;
}

pugi::xml_document read_part(const Archive& archive, const std::string& part) {
  pugi::xml_document document;
  if (!archive.has(part)) return document;
  std::string xml;
  for (const PieceReader read = archive.open(part); read(xml);) {
    if (xml.size() > 2 * kLongestRow)
      throw damaged_workbook(archive, part + " is past the limit on size");
  }
  const auto result = document.load_buffer(xml.data(), xml.size());
  if (!result) throw damaged_workbook(archive, result.description());
  return document;
}

ElementRuns::ElementRuns(const Archive& archive, const std::string& part, std::string_view parent,
                         std::string_view child)
    : archive_(archive), read_(archive.open(part)) {
  // In XML a `<` is never text, so tags can be found without parsing.
  for (std::size_t at = 0;;) {
    const std::size_t open = pending_.find('<', at);
    const std::size_t close = pending_.find('>', open);
    if (close == std::string::npos) {
      if (!read_more()) throw damaged_workbook(archive, fmt::format("{} has no {}", part, parent));
      continue;
    }
    at = close + 1;
    const std::string tag =
        pending_.substr(open + 1, pending_.find_first_of(" \t\r\n/>", open) - open - 1);
    const std::string prefix = tag.substr(0, tag.find(':') + 1);
    if (tag.substr(prefix.size()) != parent) continue;
    child_end_ = fmt::format("</{}{}>", prefix, child);
    if (pending_[close - 1] != '/') parent_end_ = fmt::format("</{}>", tag);
    pending_.erase(0, at);
    return;
  }
}

bool ElementRuns::read_more() {
  if (pending_.size() > kLongestRow) {
    throw damaged_workbook(
        archive_,
        fmt::format("a row or a text is longer than the limit of {} MiB", kLongestRow / kMebibyte));
  }
  return read_(pending_);
}

std::string ElementRuns::next() {
  while (!parent_end_.empty()) {
    // Both tags are looked for from the end, and the parent's comes after the last child.
    const std::size_t last = pending_.rfind(child_end_);
    std::size_t length = last == std::string::npos ? 0 : last + child_end_.size();
    if (const std::size_t end = pending_.find(parent_end_, length); end != std::string::npos) {
      pending_.erase(end, std::exchange(parent_end_, {}).size());
      length = end;
    } else if (length == 0) {
      // Rows that hold only a format close themselves, and there may be a million.
      const std::string empty_child = "<" + child_end_.substr(2, child_end_.size() - 3) + " ";
      length = pending_.rfind(empty_child);
      if (length == std::string::npos || length == 0) {
        if (!read_more()) throw damaged_workbook(archive_, "it is cut short");
        continue;
      }
    }
    std::string run = pending_.substr(0, length);
    pending_.erase(0, length);
    return run;
  }
  return "";
}

std::string ElementRuns::rest() {
  while (read_(pending_)) {
  }
  return std::move(pending_);
}

}  // namespace evenhand::io
