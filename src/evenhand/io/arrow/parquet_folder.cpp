#include "evenhand/io/arrow/parquet_folder.hpp"

#include <arrow/util/uri.h>
#include <algorithm>
#include <cstring>
#include <filesystem>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"

namespace evenhand::io {
namespace {

void add_partitions(const Partition& folder, std::vector<Partition>& files) {
  check_cancelled();
  std::vector<std::filesystem::directory_entry> entries(
      std::filesystem::directory_iterator(folder.path), {});
  std::ranges::sort(entries, [](const auto& left, const auto& right) {
    return strverscmp(left.path().c_str(), right.path().c_str()) < 0;
  });
  for (const auto& entry : entries) {
    const std::string name = entry.path().filename();
    const std::size_t equals = name.find('=');
    const bool is_key = entry.is_directory() && equals != std::string::npos;
    if (name == "_delta_log" || name == ".hoodie") {
      throw InputError("bad_file",
                       "{} is a versioned table, whose files may hold deleted rows. Export its "
                       "current rows to Parquet.",
                       folder.path);
    }
    if (name.starts_with('.') || (name.starts_with('_') && !is_key)) continue;
    Partition inner{entry.path(), folder.keys};
    if (is_key) {
      const std::string value = arrow::util::UriUnescape(name.substr(equals + 1));
      inner.keys.emplace_back(arrow::util::UriUnescape(name.substr(0, equals)),
                              value == "__HIVE_DEFAULT_PARTITION__" ? "" : value);
    }
    if (entry.is_directory()) {
      add_partitions(inner, files);
    } else {
      files.push_back(std::move(inner));
    }
  }
}

}  // namespace

std::vector<Partition> list_partitions(const std::string& folder) {
  std::vector<Partition> files;
  try {
    add_partitions({folder}, files);
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot_read", "cannot read {}: {}.", error.path1().string(),
                     error.code().message());
  }
  if (files.empty()) throw InputError("bad_file", "the folder {} holds no Parquet file.", folder);
  return files;
}

}  // namespace evenhand::io
