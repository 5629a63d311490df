#pragma once

#include <string>

#include "evenhand/base/error.hpp"
#include "evenhand/io/archive.hpp"
#include "evenhand/io/csv/text_chunks.hpp"

/// From the bytes of a file to those that a format's reader takes.
namespace evenhand::io {

/// Unpacks gzip, bzip2, Zstandard or LZ4, known by their first bytes. Others are returned as given.
SharedBytes decompressed(const SharedBytes& bytes);

/// The one file in a zip archive.
SharedBytes only_entry(const Archive& archive);

/// The bytes as UTF-8. Their encoding is that of their byte-order mark, else `encoding`, else
/// UTF-8.
Text decoded(const SharedBytes& bytes, const std::string& encoding);

InputError unpacks_too_far(const Bytes& packed);

}  // namespace evenhand::io
