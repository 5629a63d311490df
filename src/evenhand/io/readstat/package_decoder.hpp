#pragma once

#include <memory>
#include <string>

#include "evenhand/io/readstat/package_parser.hpp"

struct UConverter;

namespace evenhand::io {

/// Turns the text of a file into UTF-8.
class PackageDecoder {
 public:
  /// From `encoding`, else from the one that the file declares, else from UTF-8.
  PackageDecoder(const PackageFile& file, const std::string& encoding, const PackageParser& parser,
                 const readstat_metadata_t& metadata);

  /// Valid until the next call. SPSS cuts text at the `width` of its field, even inside a
  /// character, which is then left out.
  std::string_view operator()(std::string_view text, std::size_t width = std::string::npos);

 private:
  PackageFile file_;
  std::string encoding_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
  std::string decoded_;
};

}  // namespace evenhand::io
