#include "evenhand/io/archive.hpp"

#include <fmt/core.h>
#include <zip.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/unpack.hpp"

namespace evenhand::io {
namespace {

InputError damaged_archive(const Bytes& bytes, std::string_view reason) {
  return InputError{
      "bad_file",
      "{} cannot be read as a workbook or zip file, and may be damaged or cut short: {}.",
      bytes.name(), reason};
}

}  // namespace

Archive::Archive(SharedBytes bytes)
    : bytes_(std::move(bytes)), packed_(bytes_->text(0, bytes_->size())) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(packed_.data(), packed_.size(), 0, &error);
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, &error);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive == nullptr) {
    zip_source_free(source);
    throw damaged_archive(*bytes_, reason);
  }
  archive_.reset(archive, zip_discard);
}

std::vector<std::string> Archive::entries() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    const char* stored = zip_get_name(archive_.get(), index, 0);
    const std::string name = stored == nullptr ? "/" : stored;
    if (!name.ends_with('/') && ("/" + name).find("/._") == std::string::npos &&
        !name.ends_with(".DS_Store")) {
      names.push_back(name);
    }
  }
  return names;
}

bool Archive::has(const std::string& entry) const {
  return zip_name_locate(archive_.get(), entry.c_str(), ZIP_FL_NOCASE) >= 0;
}

Archive::Reader Archive::open(const std::string& entry) const {
  zip_stat_t declared;
  if (zip_stat(archive_.get(), entry.c_str(), ZIP_FL_NOCASE, &declared) != 0) {
    throw damaged_archive(*bytes_, fmt::format("it lacks {}", entry));
  }
  if (declared.size > most_unpacked(bytes_->size())) throw unpacks_too_far(*bytes_);
  zip_file_t* opened = zip_fopen_index(archive_.get(), declared.index, 0);
  if (opened == nullptr) throw damaged_archive(*bytes_, zip_strerror(archive_.get()));
  return [this, file = std::shared_ptr<zip_file_t>(opened, zip_fclose),
          left = declared.size](std::string& out) mutable {
    constexpr std::size_t kPiece = kMebibyte / 4;
    check_cancelled();
    const std::size_t before = out.size();
    out.resize(before + kPiece);
    const zip_int64_t got = zip_fread(file.get(), &out[before], kPiece);
    if (got < 0) throw damaged_archive(*bytes_, zip_file_strerror(file.get()));
    if (std::cmp_greater(got, left)) throw damaged_archive(*bytes_, "it misstates its size");
    left -= got;
    out.resize(before + got);
    return got > 0;
  };
}

}  // namespace evenhand::io
