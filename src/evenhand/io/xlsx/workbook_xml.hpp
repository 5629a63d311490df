#pragma once

#include <filesystem>
#include <map>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "evenhand/base/error.hpp"
#include "evenhand/io/archive.hpp"

/// The XML parts of a workbook. Names are compared without their prefix, which writers choose.
namespace evenhand::io {

bool is_named(pugi::xml_node node, std::string_view name);
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

/// All the text in an element, with escapes such as `_x00E9_` decoded.
std::string text_in(pugi::xml_node node);

/// What a part of the workbook refers to: by relationship id, its type and its part.
std::map<std::string, std::pair<std::string, std::string>> read_links(
    const Archive& archive, const std::filesystem::path& part);

InputError damaged_workbook(const Archive& archive, std::string_view reason);

/// Parses a run of elements in place, so `xml` must outlive the result.
pugi::xml_document parse_xml(const Archive& archive, std::string& xml);

/// A small part, whole. Empty if the workbook lacks it.
pugi::xml_document read_part(const Archive& archive, const std::string& part);

/// Cuts the children of one element of a large part into runs that can be parsed on their own, and
/// so on every core. Expat, with handlers that did nothing, took 162 ms over a sheet of 100,000
/// rows whose whole audit takes 102 ms this way on two cores.
class ElementRuns {
 public:
  ElementRuns(const Archive& archive, const std::string& part, std::string_view parent,
              std::string_view child);

  /// Empty at the end, after which `rest` gives all that follows the parent's end tag.
  std::string next();
  std::string rest();

 private:
  bool read_more();

  const Archive& archive_;
  PieceReader read_;
  std::string pending_;
  std::string child_end_;
  /// Empty once it has been reached.
  std::string parent_end_;
};

}  // namespace evenhand::io
