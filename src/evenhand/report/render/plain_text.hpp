#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand::report {

/// With each control character, bidirectional override and byte that is not UTF-8 spelt out as an
/// escape, so that the text can do nothing but be read.
std::string printable(std::string_view text);

/// As `printable`, but line breaks stay: for a message of several lines.
std::string printable_lines(std::string_view text);

/// How many cells of a terminal printable text takes.
int display_width(std::string_view text);

/// Printable text in lines of at most `width` cells, broken at spaces where it has them.
std::vector<std::string> wrap(std::string_view text, int width);

/// One printable line that a shell reads back as exactly these words.
std::string shell_line(std::span<const std::string> words);

}  // namespace evenhand::report
