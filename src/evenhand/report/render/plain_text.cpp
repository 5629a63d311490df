#include "evenhand/report/render/plain_text.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "evenhand/base/text.hpp"

namespace evenhand::report {
namespace {

// Calls `visit(code point, its bytes)`; the code point is negative for bytes that are not UTF-8.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    UChar32 code = 0;
    U8_NEXT(text.data(), at, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions)
    visit(code, text.substr(start, at - start));
  }
}

bool is_unsafe(UChar32 code) {
  if (code < 0xA0) return code < 0x20 || code >= 0x7F;
  return u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0 || code == 0x2028 || code == 0x2029;
}

std::string escaped_bytes(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("\\x{:02x}", byte);
  return text;
}

int cells_of(UChar32 code) {
  if (code < 0x300) return 1;
  const int syllable = u_getIntPropertyValue(code, UCHAR_HANGUL_SYLLABLE_TYPE);
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0 ||
      syllable == U_HST_VOWEL_JAMO || syllable == U_HST_TRAILING_JAMO) {
    return 0;
  }
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view kBare =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:%@=";
  if (!word.empty() && word[0] != '=' && word.find_first_not_of(kBare) == std::string::npos)
    return word;
  std::string quoted = "'";
  for_each_character(word, [&](UChar32 code, std::string_view bytes) {
    if (is_unsafe(code)) {
      quoted += "'$'" + escaped_bytes(bytes) + "''";
    } else {
      quoted += code == '\'' ? "'\\''" : bytes;
    }
  });
  return quoted + "'";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    if (!is_unsafe(code)) {
      safe += bytes;
    } else {
      safe += code < 0x80 ? escaped_bytes(bytes) : fmt::format("\\u{:04x}", code);
    }
  });
  return safe;
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

int display_width(std::string_view text) {
  int width = 0;
  for_each_character(text, [&](UChar32 code, std::string_view) { width += cells_of(code); });
  return width;
}

std::vector<std::string> wrap(std::string_view text, int width) {
  std::vector<std::string> lines(1);
  int used = 0;
  const auto make_room = [&](int needed) {
    if (used == 0 || used + needed <= width) return;
    lines.emplace_back();
    used = 0;
  };
  for (const std::string& word : split(text, ' ')) {
    make_room(1 + display_width(word));
    if (used > 0) {
      lines.back() += ' ';
      ++used;
    }
    for_each_character(word, [&](UChar32 code, std::string_view bytes) {
      make_room(cells_of(code));
      lines.back() += bytes;
      used += cells_of(code);
    });
  }
  return lines;
}

std::string shell_line(std::span<const std::string> words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

}  // namespace evenhand::report
