#pragma once

#include "evenhand/io/table_source.hpp"

/// The source and the sink of each format.
namespace evenhand::io {

class Archive;
struct CsvLayout;
struct Text;

/// Whatever format `input.original` is in.
std::unique_ptr<TableSource> open_file(InputFile input);

std::unique_ptr<TableSource> open_csv(const InputFile& input, Text text, CsvLayout layout);
std::unique_ptr<TableSource> open_json_lines(const InputFile& input, Text text);
/// Null if the archive is no workbook.
std::unique_ptr<TableSource> open_workbook(InputFile input, const Archive& archive);
/// `labels` are those of each field, if the stream was made from a file that has any.
std::unique_ptr<TableSource> open_feather(const InputFile& input,
                                          std::vector<ValueLabels> labels = {});
std::unique_ptr<TableSource> open_parquet(const InputFile& input);
std::unique_ptr<TableSource> open_folder(const InputFile& input);

std::unique_ptr<Sink> open_csv_sink(const std::string& path, char separator);
std::unique_ptr<Sink> open_parquet_sink(const std::string& path);

}  // namespace evenhand::io
