#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

/// Without the white space at either end, no-break spaces included.
std::string_view trim(std::string_view text);

/// The form in which spellings of one name agree: Unicode NFKC with case folding, trimmed, and
/// with each run of white space as one space.
std::string fold(std::string_view text);

/// A finite number written the plain way: optional sign, digits, point, exponent.
std::optional<double> plain_number(std::string_view text);

/// The shortest text that reads back as the same number; whole numbers have no point.
std::string number_text(double number);

/// A whole number with commas between thousands, for prose.
std::string count_text(double count);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// Users' text in single quotes for a message, cut short if it is long.
std::string quote(std::string_view text);

/// "'a', 'b' and 'c'", with a count in place of all past the first `most`.
std::string quote_all(std::span<const std::string> texts, std::size_t most = 8);

/// The choices, those most like `wrong` first.
std::vector<std::string> by_likeness(std::string_view wrong, std::span<const std::string> choices);

/// A sentence that names the choices nearest to `wrong`, best first.
std::string nearest(std::string_view wrong, std::span<const std::string> choices);

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);

}  // namespace evenhand
