#include "evenhand/io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <arrow/util/compression.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

using Unpacker = std::shared_ptr<archive>;
constexpr std::size_t kUnpackedPiece = kMebibyte / 4;

InputError damaged_archive(const Bytes& bytes, const char* reason) {
  return {"bad_file", "{} cannot be unpacked, and may be damaged or cut short: {}.", bytes.name(),
          reason == nullptr ? "no reason is given" : trim(reason)};
}

// Whatever is none of `kinds` reads as one raw entry.
Unpacker start_unpacking(const Bytes& bytes, std::initializer_list<int (*)(archive*)> kinds) {
  Unpacker unpacker(archive_read_new(), archive_read_free);
  archive_read_support_format_raw(unpacker.get());
  archive_read_support_format_empty(unpacker.get());
  for (const auto support : kinds) support(unpacker.get());
  lseek(bytes.descriptor(), 0, SEEK_SET);
  if (archive_read_open_fd(unpacker.get(), bytes.descriptor(), kUnpackedPiece / 4) != ARCHIVE_OK)
    throw damaged_archive(bytes, archive_error_string(unpacker.get()));
  return unpacker;
}

Unpacker start_listing(const Bytes& bytes) {
  return start_unpacking(
      bytes, {archive_read_support_format_zip_seekable, archive_read_support_format_tar});
}

// Null at the end. A warning is about the spelling of a name, which does not matter here.
archive_entry* next_entry(const Unpacker& unpacker, const Bytes& bytes) {
  check_cancelled();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(unpacker.get(), &entry);
  if (status == ARCHIVE_OK || status == ARCHIVE_WARN) return entry;
  if (status == ARCHIVE_EOF) return nullptr;
  throw damaged_archive(bytes, archive_error_string(unpacker.get()));
}

PieceReader entry_reader(const Unpacker& unpacker, const SharedBytes& bytes) {
  return [unpacker, bytes, total = std::size_t{0}](std::string& out) mutable {
    check_cancelled();
    const std::size_t before = out.size();
    out.resize(before + kUnpackedPiece);
    const la_ssize_t got = archive_read_data(unpacker.get(), &out[before], kUnpackedPiece);
    if (got < 0) throw damaged_archive(*bytes, archive_error_string(unpacker.get()));
    total += got;
    if (total > most_unpacked(bytes->size())) throw unpacks_too_far(*bytes);
    out.resize(before + got);
    return got > 0;
  };
}

SharedBytes spooled(const Bytes& packed, const PieceReader& read) {
  const auto unpacked = std::make_shared<Bytes>(packed.name());
  for (std::string piece; read(piece); piece.clear()) unpacked->append(piece);
  return unpacked;
}

// libarchive 3.6 does not verify gzip's checksum: it gave a file with one changed bit as sound.
SharedBytes gunzipped(const Bytes& bytes) {
  const auto codec = value_of(arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto inflater = value_of(codec->MakeDecompressor());
  const auto unpacked = std::make_shared<Bytes>(bytes.name());
  std::string out(kMebibyte, '\0');
  bytes.for_each_piece([&](std::string_view piece) {
    while (!piece.empty()) {
      if (inflater->IsFinished()) {  // zeros may pad a member, and another may follow
        piece.remove_prefix(std::min(piece.find_first_not_of('\0'), piece.size()));
        if (piece.empty()) return;
        require_ok(inflater->Reset());
      }
      const auto step = value_of(inflater->Decompress(
          std::ssize(piece), reinterpret_cast<const std::uint8_t*>(piece.data()), std::ssize(out),
          reinterpret_cast<std::uint8_t*>(out.data())));
      piece.remove_prefix(step.bytes_read);
      unpacked->append({out.data(), static_cast<std::size_t>(step.bytes_written)});
      if (unpacked->size() > most_unpacked(bytes.size())) throw unpacks_too_far(bytes);
    }
  });
  if (!inflater->IsFinished()) throw damaged_archive(bytes, "it ends too early");
  return unpacked;
}

}  // namespace

Archive::Archive(SharedBytes bytes) : bytes_(std::move(bytes)) {
  const Unpacker unpacker = start_listing(*bytes_);
  while (archive_entry* entry = next_entry(unpacker, *bytes_)) {
    if (archive_format(unpacker.get()) == ARCHIVE_FORMAT_RAW) return;
    const char* name = archive_entry_pathname(entry);
    entries_.emplace_back(name == nullptr ? "a file" : name);
    if (archive_entry_filetype(entry) != AE_IFREG) entries_.back() += '/';
  }
}

std::size_t Archive::position(const std::string& entry) const {
  const auto is_it = [&](const auto& name) { return strcasecmp(name.c_str(), entry.c_str()) == 0; };
  return std::ranges::find_if(entries_, is_it) - entries_.begin();
}

PieceReader Archive::open(const std::string& entry) const {
  if (!has(entry)) throw damaged_archive(*bytes_, ("it lacks " + entry).c_str());
  const Unpacker unpacker = start_listing(*bytes_);
  for (std::size_t left = position(entry) + 1; left > 0; --left) next_entry(unpacker, *bytes_);
  return entry_reader(unpacker, bytes_);
}

SharedBytes Archive::only_file() const {
  std::vector<std::string> files = entries_;
  std::erase_if(files, [](const std::string& name) {
    return name.ends_with('/') || ("/" + name).find("/._") != std::string::npos ||
           name.ends_with(".DS_Store");
  });
  if (files.size() == 1) return spooled(*bytes_, open(files.front()));
  throw InputError("bad_file",
                   "{} must hold one file, and holds {}. Unpack it, and give the file with the "
                   "data, or the folder if all are parts of one table.",
                   bytes_->name(), files.empty() ? "none" : quote_all(files));
}

SharedBytes decompressed(const SharedBytes& bytes) {
  if (bytes->text(0, 2) == "\x1F\x8B")
    return reading(bytes->name(), "gzip", [&] { return gunzipped(*bytes); });
  const Unpacker unpacker =
      start_unpacking(*bytes, {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_filter_zstd, archive_read_support_filter_lz4});
  if (archive_filter_count(unpacker.get()) == 1 || next_entry(unpacker, *bytes) == nullptr)
    return bytes;
  SharedBytes unpacked = spooled(*bytes, entry_reader(unpacker, bytes));
  // libarchive takes a frame that it does not know for the end.
  if (std::cmp_less(archive_filter_bytes(unpacker.get(), -1), bytes->size()))
    throw damaged_archive(*bytes, "other bytes follow the compressed ones");
  return unpacked;
}

InputError unpacks_too_far(const Bytes& packed) {
  return InputError{"over_limit",
                    "{} unpacks to more than the limit for its size, {} MiB. If it is sound, "
                    "unpack it or save it without compression.",
                    packed.name(), count_text(most_unpacked(packed.size()) >> 20)};
}

}  // namespace evenhand::io
