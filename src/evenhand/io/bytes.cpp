#include "evenhand/io/bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kPieceSize = kMebibyte / 4;
constexpr std::size_t kSpoolInMemory = 16 * kMebibyte;

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string spool_description() {
  return fmt::format("a temporary file in {} (TMPDIR sets the folder)", temporary_folder());
}

std::int64_t written_at(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

InputError unreadable(std::string_view name) {
  return InputError{"cannot_read", "cannot read {}: {}.", name, system_reason()};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string system_reason() { return std::generic_category().message(errno); }

void await(int descriptor, short events) {
  constexpr int kMilliseconds = 100;
  pollfd watched{descriptor, events, 0};
  do {
    check_cancelled();
  } while (poll(&watched, 1, kMilliseconds) <= 0);
}

void write_all(int descriptor, std::string_view bytes, std::string_view destination) {
  while (!bytes.empty()) {
    check_cancelled();
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      await(descriptor, POLLOUT);
    } else if (errno != EINTR) {
      throw Error("cannot_write", "cannot write {}: {}.", destination, system_reason());
    }
  }
}

Bytes::Bytes(std::string name, Descriptor file) : name_(std::move(name)), file_(std::move(file)) {
  if (struct stat status{}; file_ && fstat(file_.get(), &status) == 0) {
    size_ = status.st_size;
    written_ = written_at(status);
  }
  if (!file_) file_ = Descriptor(memfd_create("evenhand", MFD_CLOEXEC));
  if (!file_) throw unreadable(name_);
}

std::shared_ptr<Bytes> Bytes::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  // Without O_NONBLOCK, opening a FIFO would wait for its writer and could not be cancelled.
  Descriptor file(path == "-" ? dup(STDIN_FILENO)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw unreadable(name);
  if (S_ISREG(status.st_mode) && lseek(file.get(), 0, SEEK_CUR) == 0)
    return std::make_shared<Bytes>(name, std::move(file));
  auto bytes = std::make_shared<Bytes>(name);
  if (S_ISCHR(status.st_mode) && isatty(file.get()) == 0) return bytes;  // empty, or endless
  std::string piece(kPieceSize, '\0');
  while (true) {
    await(file.get(), POLLIN);
    const ssize_t got = ::read(file.get(), piece.data(), piece.size());
    if (got == 0) return bytes;
    if (got > 0) {
      bytes->append(std::string_view(piece).substr(0, got));
    } else if (errno != EINTR && errno != EAGAIN) {
      throw unreadable(name);
    }
  }
}

void Bytes::append(std::string_view more) {
  if (size_ <= kSpoolInMemory && size_ + more.size() > kSpoolInMemory) {
    std::string path = temporary_folder() + "/evenhand-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (!file)
      throw Error("cannot_write", "cannot make {}: {}.", spool_description(), system_reason());
    unlink(path.c_str());
    for_each_piece(
        [&](std::string_view piece) { write_all(file.get(), piece, spool_description()); });
    file_ = std::move(file);
  }
  write_all(file_.get(), more, size_ + more.size() > kSpoolInMemory ? spool_description() : name_);
  size_ += more.size();
}

void Bytes::require_unchanged() const {
  struct stat now{};
  if (!written_ || fstat(file_.get(), &now) != 0) return;
  if (written_at(now) != *written_ || std::cmp_not_equal(now.st_size, size_))
    throw InputError("cannot_read", "{} changed while it was being read.", name_);
}

void Bytes::read(std::size_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t got = pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (got == 0) throw InputError("cannot_read", "{} changed while it was being read.", name_);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw unreadable(name_);
    offset += got;
    out = out.subspan(got);
  }
}

std::string Bytes::text(std::size_t offset, std::size_t length) const {
  offset = std::min(offset, size_);
  std::string out(std::min(length, size_ - offset), '\0');
  read(offset, out);
  return out;
}

void Bytes::for_each_piece(const std::function<void(std::string_view)>& visit, std::size_t begin,
                           std::size_t end) const {
  end = std::min(end, size_);
  std::string piece;
  for (; begin < end; begin += piece.size()) {
    check_cancelled();
    piece.resize(std::min(kPieceSize, end - begin));
    read(begin, piece);
    visit(piece);
  }
}

std::string checksum_of(const Bytes& bytes) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  bytes.for_each_piece([&](std::string_view piece) {
    XXH3_128bits_update(state.get(), piece.data(), piece.size());
  });
  bytes.require_unchanged();
  const XXH128_hash_t digest = XXH3_128bits_digest(state.get());
  return fmt::format("xxh128:{:016x}{:016x}", digest.high64, digest.low64);
}

}  // namespace evenhand::io
