#include "evenhand/io/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <deque>
#include <filesystem>

#include "evenhand/base/error.hpp"
#include "evenhand/io/bytes.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/output_file.hpp"

namespace evenhand {
namespace {

namespace fs = std::filesystem;

bool lies_within(const fs::path& target, const fs::path& input) {
  std::error_code ignored;
  for (fs::path place = fs::weakly_canonical(target, ignored); place.has_relative_path();
       place = place.parent_path()) {
    if (fs::equivalent(place, input, ignored)) return true;
  }
  return false;
}

}  // namespace

std::string read_file(const std::string& path, std::string_view what) {
  constexpr std::size_t kLargestFile = 256 * io::kMebibyte;
  try {
    const auto bytes = io::Bytes::open(path);
    if (bytes->size() <= kLargestFile) return bytes->text(0, bytes->size());
  } catch (const InputError& error) {
    throw InputError(error.message().code, "{}: {}", what, error.message());
  }
  throw InputError("over_limit", "{}: {} is larger than the limit of {} MiB.", what, path,
                   kLargestFile / io::kMebibyte);
}

void write_files(const FileContents& outputs) {
  std::deque<io::OutputFile> files;
  for (const auto& [path, content] : outputs) files.emplace_back(path).append(content);
  for (const bool first : {true, false}) {  // what went down a pipe cannot be taken back
    for (io::OutputFile& file : files) {
      if (file.is_file() == first) file.prepare();
    }
  }
  for (std::size_t at = 0; at < files.size(); ++at) {
    try {
      if (at + 1 < files.size()) files[at].keep_old();
      files[at].commit();
    } catch (...) {
      while (at > 0) files[--at].take_back();
      throw;
    }
  }
}

void write_file(const std::string& path, std::string_view content) {
  io::OutputFile file(path);
  file.append(content);
  file.commit();
}

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  if (path.empty() || path == "-") return;
  const auto refuse = [&](std::string_view reason) {
    throw InputError("cannot_write", "cannot write {}: {}.", path, reason);
  };
  std::error_code ignored;
  const auto target = io::file_to_replace(path);
  for (const auto& input : inputs) {
    if (input.empty() || fs::is_other(path, ignored)) continue;
    if (lies_within(target.value_or(path), input == "-" ? "/dev/stdin" : input)) {
      refuse(fmt::format("that would {} the input {}",
                         fs::is_directory(input, ignored) ? "change" : "overwrite", input));
    }
  }
  if (!target) return;
  if (fs::is_directory(*target, ignored) || !target->has_filename()) refuse("it is a folder");
  if (!fs::is_directory(target->parent_path(), ignored)) refuse("its folder does not exist");
  if (access(target->parent_path().c_str(), W_OK | X_OK) != 0) refuse(io::system_reason());
  if (access(target->c_str(), W_OK) != 0 && errno != ENOENT) refuse(io::system_reason());
}

}  // namespace evenhand
