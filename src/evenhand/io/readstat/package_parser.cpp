#include "evenhand/io/readstat/package_parser.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "evenhand/base/monitor.hpp"

namespace evenhand::io {

// An exception must not cross ReadStat's C frames, so it waits until ReadStat has returned.
template <class Work>
int PackageParser::guarded(void* parser, const Work& work) noexcept {
  auto& self = *static_cast<PackageParser*>(parser);
  try {
    if (!self.thrown_) work(self);
  } catch (...) {
    self.thrown_ = std::current_exception();
  }
  return self.thrown_ ? READSTAT_HANDLER_ABORT : READSTAT_HANDLER_OK;
}

// Through a window, since ReadStat asks for as little as a byte at a time.
void PackageParser::read(std::span<char> out) {
  constexpr std::size_t kWindow = std::size_t{1} << 16;
  last_read_ = {position_, out.size(), std::min(out.size(), file_.bytes.size() - position_)};
  last_buffer_ = out.data();
  for (out = out.first(last_read_.got); !out.empty();) {
    if (position_ < window_offset_ || position_ >= window_offset_ + window_.size()) {
      check_cancelled();
      window_ = file_.bytes.text(position_, kWindow);
      window_offset_ = position_;
    }
    const std::size_t copied = window_.copy(out.data(), out.size(), position_ - window_offset_);
    position_ += copied;
    out = out.subspan(copied);
  }
  if (file_.format == PackageFormat::dta) watch_long_texts();
}

// ReadStat reads a strL of Stata as a tag, a header and a text, whose closing zero it trusts.
void PackageParser::watch_long_texts() {
  const std::string_view got = last_bytes();
  if (reads_until_text_ > 0) {
    if (--reads_until_text_ == 0 && !got.ends_with('\0')) {
      throw file_.fault({"bad_file", "a long text (strL) is damaged, or holds binary data."});
    }
  } else if (in_long_texts_ && got == "GSO") {
    reads_until_text_ = 2;
  } else {
    in_long_texts_ = got == "<strls>";
  }
}

// ReadStat steps back only when a damaged length overflows, and could then loop for ever.
readstat_off_t PackageParser::seek(readstat_off_t offset, readstat_io_flags_t from) noexcept {
  const std::size_t size = file_.bytes.size();
  std::size_t base = from == READSTAT_SEEK_CUR ? position_ : 0;
  if (from == READSTAT_SEEK_END) base = size;
  if (offset < 0 || static_cast<std::size_t>(offset) > size - base) return -1;
  position_ = base + offset;
  return static_cast<readstat_off_t>(position_);
}

std::string PackageParser::set_name(const char* name) const {
  if (name == nullptr) return "";
  if (!file_.is_stata()) return name;
  // ReadStat points into a field of the file, which may lack its closing zero.
  const std::size_t longest = version_ >= 118 ? 128 : (version_ >= 110 ? 32 : 8);
  return {name, strnlen(name, longest)};
}

void PackageParser::connect(readstat_parser_t& parser) {
  readstat_set_io_ctx(&parser, this);
  readstat_set_open_handler(&parser, [](const char*, void*) { return 0; });
  readstat_set_close_handler(&parser, [](void*) { return 0; });
  readstat_set_update_handler(
      &parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
  readstat_set_seek_handler(&parser, [](readstat_off_t offset, readstat_io_flags_t from, void* me) {
    return static_cast<PackageParser*>(me)->seek(offset, from);
  });
  // A failure reads as the end of the file, since ReadStat often takes -1 for a large count.
  readstat_set_read_handler(&parser, [](void* out, std::size_t wanted, void* me) {
    ssize_t got = 0;
    guarded(me, [&](PackageParser& self) {
      self.read({static_cast<char*>(out), wanted});
      got = static_cast<ssize_t>(self.last_read_.got);
    });
    return got;
  });

  parser.handlers.metadata = [](readstat_metadata_t* metadata, void* me) {
    return guarded(me, [&](PackageParser& self) {
      self.version_ = metadata->file_format_version;
      if (self.on_metadata) self.on_metadata(*metadata);
    });
  };
  if (on_variable) {
    parser.handlers.variable = [](int, readstat_variable_t* variable, const char* set, void* me) {
      return guarded(me,
                     [&](PackageParser& self) { self.on_variable(*variable, self.set_name(set)); });
    };
  }
  if (on_label) {
    parser.handlers.value_label = [](const char* set, readstat_value_t code, const char* label,
                                     void* me) {
      return guarded(me,
                     [&](PackageParser& self) { self.on_label(self.set_name(set), code, label); });
    };
  }
  if (on_value) {
    parser.handlers.value = [](int, readstat_variable_t* variable, readstat_value_t value,
                               void* me) {
      return guarded(me, [&](PackageParser& self) { self.on_value(*variable, value); });
    };
  }
}

void PackageParser::run(const std::string& encoding) {
  constexpr std::array kParse = {
      readstat_parse_sav,      readstat_parse_por,      readstat_parse_dta,  readstat_parse_dta,
      readstat_parse_sas7bdat, readstat_parse_sas7bcat, readstat_parse_xport};
  const std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)> parser(
      readstat_parser_init(), readstat_parser_free);
  if (!parser) throw std::bad_alloc();
  connect(*parser);
  readstat_set_handler_character_encoding(parser.get(), nullptr);
  if (!encoding.empty()) readstat_set_file_character_encoding(parser.get(), encoding.c_str());
  const bool sav = file_.format == PackageFormat::sav;
  // Without a limit, ReadStat reads no row of an uncompressed file that does not count its rows.
  if (sav) readstat_set_row_limit(parser.get(), INT_MAX);

  const auto status = kParse.at(static_cast<std::size_t>(file_.format))(parser.get(), "", this);
  if (thrown_) std::rethrow_exception(thrown_);
  if (sav && status == READSTAT_ERROR_UNSUPPORTED_CHARSET) {
    throw file_.fault({"bad_encoding", "its code page is not known. Name it with {@encoding}."});
  }
  if (status != READSTAT_OK) {
    throw file_.fault({"bad_file", "it is cut short, damaged, or of a kind that is not read ({}).",
                       readstat_error_message(status)});
  }
}

}  // namespace evenhand::io
