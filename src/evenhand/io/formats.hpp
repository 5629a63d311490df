#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evenhand/io/bytes.hpp"
#include "evenhand/io/open.hpp"

/// The source and the sink of each format.
namespace evenhand::io {

class Archive;
struct CsvLayout;
struct Text;

struct InputFile {
  /// As the user gave it, for the checksum.
  SharedBytes original;
  /// The same, unpacked if it was compressed.
  SharedBytes bytes;
  ReadOptions options;
  std::vector<std::string> named;
};

/// Whatever format the bytes are in.
std::unique_ptr<Source> open_bytes(const SharedBytes& original, const ReadOptions& options,
                                   const std::vector<std::string>& named);

std::unique_ptr<Source> open_csv(const InputFile& input, Text text, CsvLayout layout,
                                 Notes notes = {});
std::unique_ptr<Source> open_json_lines(const InputFile& input, Text text);
std::unique_ptr<Source> open_workbook(const InputFile& input, const Archive& archive);
std::unique_ptr<Source> open_feather(const InputFile& input);
std::unique_ptr<Source> open_parquet(const InputFile& input);
std::unique_ptr<Source> open_parquet_folder(const std::string& path, const ReadOptions& options);

std::unique_ptr<Sink> open_csv_sink(const std::string& path, char separator);
std::unique_ptr<Sink> open_parquet_sink(const std::string& path);

}  // namespace evenhand::io
