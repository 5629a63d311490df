#include "evenhand/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <random>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"

namespace evenhand::io {
namespace {

// The descriptor of standard output or error, if that is where the path leads; else -1.
int standard_stream(const std::string& path) {
  if (path.empty() || path == "-") return STDOUT_FILENO;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat named{};
    struct stat opened{};
    if (stat(path.c_str(), &named) == 0 && fstat(stream, &opened) == 0 &&
        named.st_dev == opened.st_dev && named.st_ino == opened.st_ino) {
      return stream;
    }
  }
  return -1;
}

std::string draft_name(const std::filesystem::path& target) {
  std::random_device entropy;
  return target.parent_path() / fmt::format(".evenhand-{:08x}{:08x}", entropy(), entropy());
}

// Gives `draft` the access control list of `old`, or none if that has none.
bool copy_acl(const std::filesystem::path& old, int draft) {
  constexpr const char* kName = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(old.c_str(), kName, list.data(), list.size());
  if (size >= 0) return fsetxattr(draft, kName, list.data(), size, 0) == 0;
  if (errno != ENODATA) return errno == ENOTSUP;
  return fremovexattr(draft, kName) == 0 || errno == ENODATA;
}

Descriptor open_in_place(const std::string& path) {
  if (const int stream = standard_stream(path); stream >= 0) return Descriptor(dup(stream));
  std::error_code ignored;
  while (true) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
    if (file || errno != ENXIO || !std::filesystem::is_fifo(path, ignored)) return file;
    check_cancelled();  // the FIFO has no reader yet
    poll(nullptr, 0, 10);
  }
}

}  // namespace

std::optional<std::filesystem::path> file_to_replace(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  if (standard_stream(path) >= 0 || path.starts_with("/dev/fd/") || fs::is_other(path, ignored)) {
    return std::nullopt;
  }
  fs::path target = fs::absolute(path, ignored);
  for (int link = 0; link < kMostLinks && fs::is_symlink(target, ignored); ++link) {
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return target;
}

OutputFile::OutputFile(const std::string& path)
    : path_(path),
      name_(path.empty() || path == "-" ? "standard output" : path),
      target_(file_to_replace(path)),
      spool_(name_) {
  if (!target_) return;
  struct stat old{};
  replaces_ = stat(target_->c_str(), &old) == 0;
  const mode_t mode = replaces_ ? old.st_mode & 0777 : 0666;
  // A nameless draft vanishes even if the process is killed, but not every file system has them.
  if (access("/proc/self/fd", X_OK) == 0) {
    draft_ =
        Descriptor(open(target_->parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  }
  if (!draft_) {
    draft_path_ = draft_name(*target_);
    draft_ = Descriptor(open(draft_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  }
  if (!draft_) fail();
  if (replaces_) {
    // If the old group cannot be kept, the new one does not inherit its rights. Under an
    // access control list those bits are a mask, and without the list they would open the file.
    const bool same_group = fchown(draft_.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
    const bool same_access = same_group && copy_acl(*target_, draft_.get());
    fchmod(draft_.get(), same_access ? mode : mode & ~S_IRWXG);
  }
}

OutputFile::~OutputFile() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
  if (!old_path_.empty()) unlink(old_path_.c_str());
}

void OutputFile::append(std::string_view bytes) {
  if (target_) {
    write_all(draft_.get(), bytes, name_);
  } else {
    spool_.append(bytes);
  }
}

void OutputFile::prepare() {
  if (std::exchange(prepared_, true)) return;
  check_cancelled();
  if (!target_) return copy_spool();
  // Unsynced, a crash could leave an empty file in place of the old one. EINVAL: it cannot be done.
  if (fsync(draft_.get()) != 0 && errno != EINVAL) fail();
  if (draft_path_.empty()) {
    draft_path_ = draft_name(*target_);
    const std::string nameless = fmt::format("/proc/self/fd/{}", draft_.get());
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail();
    }
  }
  // A network file system may report a full disk only on closing.
  if (close(draft_.release()) != 0) fail();
}

void OutputFile::commit() {
  prepare();
  if (target_ && rename(draft_path_.c_str(), target_->c_str()) != 0) fail();
  draft_path_.clear();
}

void OutputFile::keep_old() {
  if (replaces_) std::ignore = link(target_->c_str(), (old_path_ = draft_name(*target_)).c_str());
}

void OutputFile::take_back() {
  if (target_)
    std::ignore =
        replaces_ ? rename(old_path_.c_str(), target_->c_str()) : unlink(target_->c_str());
}

void OutputFile::copy_spool() {
  const Descriptor out = open_in_place(path_);
  struct stat before{};
  if (!out || fstat(out.get(), &before) != 0) fail();
  const bool is_file = S_ISREG(before.st_mode);
  try {
    spool_.for_each_piece([&](std::string_view piece) {
      // A ready pipe takes PIPE_BUF bytes without blocking, so a stalled reader cannot stop Ctrl-C.
      const std::size_t step = is_file ? piece.size() : PIPE_BUF;
      for (std::size_t at = 0; at < piece.size(); at += step) {
        await(out.get(), POLLOUT);
        write_all(out.get(), piece.substr(at, step), name_);
      }
    });
  } catch (...) {
    if (is_file && ftruncate(out.get(), before.st_size) == 0) lseek(out.get(), 0, SEEK_END);
    throw;
  }
}

void OutputFile::fail() const {
  throw Error("cannot_write", "cannot write {}: {}.", name_, system_reason());
}

}  // namespace evenhand::io
