#include "evenhand/io/csv/text_chunks.hpp"

#include <arrow/util/utf8.h>
#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/monitor.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {

bool is_utf8(std::string_view text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

std::string Text::place(std::size_t offset) const {
  // A run of carriage returns before a line feed ends one line; otherwise each ends its own.
  std::size_t line = 1;
  std::size_t returns = 0;
  bytes->for_each_piece(
      [&](std::string_view piece) {
        for (const char letter : piece) {
          if (letter != '\r') line += letter == '\n' ? 1 : returns;
          returns = letter == '\r' ? returns + 1 : 0;
        }
      },
      0, offset);
  return fmt::format("{} {}", unit(), line + returns);
}

InputError Text::fault(std::size_t offset, const Message& message) const {
  return InputError{message.code, "{}, {}: {}", bytes->name(), place(offset), message};
}

void Text::require_utf8(std::string_view part, std::size_t offset) const {
  if (const std::size_t zero = part.find('\0'); zero != std::string_view::npos) {
    throw fault(offset + zero, {"bad_encoding",
                                "there is a zero byte, so the file is damaged or is not UTF-8 "
                                "text. If it is UTF-16, give {@encoding} utf-16le or utf-16be."});
  }
  if (is_utf8(part)) return;
  std::size_t at = 0;
  while (is_utf8(part.substr(at, part.find_first_of("\r\n", at) - at)))
    at = part.find_first_of("\r\n", at) + 1;
  throw fault(offset + at,
              {"bad_encoding",
               "the text is not UTF-8. Name its code page with {@encoding}, such as {@encoding} "
               "windows-1252 for a file saved by Excel in Western Europe or the Americas."});
}

std::size_t whole_lines(std::string_view text) { return text.find_last_of("\r\n") + 1; }

std::optional<Chunk> ChunkReader::next() {
  check_cancelled();
  const Bytes& bytes = *text_->bytes;
  if (offset_ >= bytes.size()) return std::nullopt;
  const std::size_t left = bytes.size() - offset_;
  Chunk chunk{offset_};
  for (std::size_t size = size_;; size = std::min(4 * size, kLongestRow)) {
    chunk.last = left <= size + size_ / 4;
    chunk.letters.clear();
    chunk.letters.resize(chunk.last ? left + 1 : size);
    bytes.read(offset_, std::span(chunk.letters).first(chunk.last ? left : size));
    if (chunk.last) {
      chunk.letters.back() = '\n';
      break;
    }
    if (const std::size_t whole = whole_rows_(chunk.text()); whole > 0) {
      chunk.letters.resize(whole);
      break;
    }
    if (size >= kLongestRow) {
      throw text_->fault(
          offset_, {"over_limit",
                    "the row is longer than the limit of {} MiB. Is a quotation mark left open?",
                    kLongestRow / kMebibyte});
    }
  }
  offset_ += chunk.letters.size();
  chunk.done = chunk.last ? 1.0 : static_cast<double>(offset_) / bytes.size();
  return chunk;
}

}  // namespace evenhand::io
