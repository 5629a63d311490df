#pragma once

#include "evenhand/io/readstat/package_parser.hpp"

/// Refusals of files that ReadStat would read in part, or wrongly, without a word.
namespace evenhand::io {

/// Before parsing.
void check_package_file(const PackageFile& file);

/// After a pass over the value labels of a Stata file.
void check_end_of_labels(const PackageFile& file, const PackageParser& parser);

/// After a pass over a file that does not say how many rows it has. They begin at `rows_offset`.
void check_end_of_rows(const PackageFile& file, const PackageParser& parser,
                       std::size_t rows_offset, readstat_compress_t compression);

}  // namespace evenhand::io
