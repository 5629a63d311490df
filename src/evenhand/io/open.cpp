#include "evenhand/io/open.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "evenhand/base/text.hpp"
#include "evenhand/io/archive.hpp"
#include "evenhand/io/csv/csv_layout.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/readstat/statistical_file.hpp"

namespace evenhand {
namespace {

void refuse_other_formats(const std::string& name, std::string_view start) {
  constexpr std::string_view kPickle =
      "a Python pickle, which is not safe to open. Save the table as Parquet";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kOthers = {{
      {"\xD0\xCF\x11\xE0", "an xls workbook or one with a password. Save it as xlsx, without one"},
      {"PK\x03\x04", "a workbook or zip file that is damaged or cut short"},
      {"7z\xBC\xAF", "a 7z archive. Unpack it"},
      {"FEA1", "in the first version of Feather. Save it with a current Arrow"},
      {"PARE", "an encrypted Parquet file. Save it without encryption"},
      {"%PDF-", "a PDF. Export the table as CSV"},
      {"SQLite format 3", "an SQLite database. Export the table as CSV"},
      {"\x80\x02", kPickle},
      {"\x80\x03", kPickle},
      {"\x80\x04", kPickle},
      {"\x80\x05", kPickle},
  }};
  // Some of these could also begin a column's name, but text holds no zero byte.
  if (start.find('\0') == std::string_view::npos && !start.starts_with("%PDF-")) return;
  for (const auto& [magic, advice] : kOthers) {
    if (start.starts_with(magic)) throw InputError("bad_file", "{} is {}.", name, advice);
  }
}

std::unique_ptr<io::TableSource> open_text(const io::InputFile& input) {
  const io::Text text = io::decoded(input.bytes, input.options.encoding);
  std::string start = text.bytes->text(text.begin, 256);
  if (trim(start).find_first_of("%@") == 0 &&
      fold(text.bytes->text(0, 1 << 16)).find("@relation ") != std::string::npos)
    throw InputError("bad_file", "{} is an ARFF file. Save the table as CSV.", input.name);
  std::erase_if(start,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
  // An object below a comment makes it JSON Lines too, so that the comment is what is refused.
  const bool json = ("\n" + start).find("\n{\"") != std::string::npos &&
                    start.find_first_of("#/`{") == start.find_first_not_of('\n');
  std::erase(start, '\n');
  if (json || start.starts_with("{\"") || start.starts_with("{}"))
    return io::open_json_lines(input, text);
  if (start.starts_with("[{\"")) {
    throw InputError("bad_file",
                     "{} is a JSON array. Save it as JSON Lines, one object on each line, as `jq "
                     "-c '.[]'` does.",
                     text.bytes->name());
  }
  return io::open_csv(input, text, io::find_layout(text, input.options, input.named));
}

}  // namespace

// A format is known by its first bytes, since a pipe has no name and names can mislead.
std::unique_ptr<io::TableSource> io::open_file(InputFile input) {
  constexpr int kMostLayers = 4;
  input.bytes = input.original;
  for (int layer = 0; layer < kMostLayers; ++layer) {
    const std::string start = input.bytes->text(0, 256);
    if (start.starts_with("PAR1\x15") ||
        (start.starts_with("PAR1") && start.find('\0') != std::string::npos))
      return open_parquet(input);
    if (start.starts_with(std::string_view("ARROW1\0", 7)) || start.starts_with("\xFF\xFF\xFF\xFF"))
      return open_feather(input);
    if (auto table = read_statistical_file(*input.bytes, input.options.encoding)) {
      input.bytes = table->arrow_stream;
      input.notes = std::move(table->notes);
      return open_feather(input, std::move(table->labels));
    }
    const SharedBytes packed = std::exchange(input.bytes, decompressed(input.bytes));
    if (input.bytes != packed) continue;
    const Archive archive(input.bytes);
    if (archive.empty()) {
      refuse_other_formats(input.name, start);
      return open_text(input);
    }
    if (auto workbook = open_workbook(input, archive)) return workbook;
    input.bytes = archive.only_file();
  }
  throw InputError("bad_file", "{} is packed in too many layers. Unpack it.", input.name);
}

std::unique_ptr<Source> open_source(const std::string& path, const ReadOptions& options,
                                    const std::vector<std::string>& named) {
  if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored))
    return io::open_folder({path, options, named});
  const io::SharedBytes bytes = io::Bytes::open(path);
  return io::open_file({bytes->name(), options, named, bytes});
}

std::unique_ptr<Sink> open_sink(const std::string& path) {
  constexpr std::array<std::string_view, 12> kNotWritten = {".xlsx",  ".xls",  ".ods",   ".feather",
                                                            ".arrow", ".json", ".jsonl", ".ndjson",
                                                            ".gz",    ".bz2",  ".zst",   ".zip"};
  const std::string ending = fold(std::filesystem::path(path).extension().string());
  if (std::ranges::count(kNotWritten, ending) > 0) {
    throw InputError("cannot_write",
                     "cannot write {}: the output is a .csv, .tsv or .parquet file.", path);
  }
  if (ending == ".parquet" || ending == ".pq") return io::open_parquet_sink(path);
  return io::open_csv_sink(path, ending == ".tsv" ? '\t' : ',');
}

}  // namespace evenhand
