#include "evenhand/io/open.hpp"

#include <filesystem>

#include "evenhand/io/csv_layout.hpp"
#include "evenhand/io/formats.hpp"

namespace evenhand {

std::unique_ptr<Source> open_source(const std::string& path, const ReadOptions& options,
                                    const std::vector<std::string>& named) {
  if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored)) {
    return io::open_parquet_folder(path, options);
  }
  const io::SharedBytes bytes = io::Bytes::open(path);
  const io::Input input{bytes, bytes, options, named};
  if (bytes->text(0, 4) == "PAR1") return io::open_parquet(input);
  const io::Text text{bytes, bytes->text(0, 3) == "\xEF\xBB\xBF" ? 3U : 0U};
  return io::open_csv(input, text, io::find_layout(text, options, named));
}

std::unique_ptr<Sink> open_sink(const std::string& path) {
  return path.ends_with(".parquet") ? io::open_parquet_sink(path) : io::open_csv_sink(path, ',');
}

}  // namespace evenhand
