#include "evenhand/io/readstat/package_format.hpp"

#include <array>

namespace evenhand::io {

std::optional<PackageFormat> package_format(const Bytes& bytes) {
  using namespace std::string_view_literals;
  std::string start = bytes.text(0, 512);
  const auto holds = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  if (start.starts_with("<stata_dta><header>")) return PackageFormat::dta;
  if (start.starts_with("HEADER RECORD*******LIB")) return PackageFormat::xpt;
  if (start.starts_with(std::string(12, '\0') + "\xC2\xEA\x81\x60")) return PackageFormat::sas7bdat;
  if (start.starts_with(std::string(12, '\0') + "\xC2\xEA\x81\x63")) return PackageFormat::sas7bcat;
  // These marks could also begin text, which has no two zero bytes in a row.
  if (holds("\0\0"sv)) {
    if (start.starts_with("$FL2") || start.starts_with("$FL3")) return PackageFormat::sav;
    // The version, the byte order, and a constant.
    if (start[0] >= 104 && start[0] <= 116 && (start[1] == 1 || start[1] == 2) && start[2] == 1) {
      return PackageFormat::old_dta;
    }
  }
  // A banner, a table of characters and a signature, broken into lines of 80.
  std::erase_if(start, [](char letter) { return letter == '\r' || letter == '\n'; });
  if (holds("SPSS PORT FILE") && holds("0123456789ABCDEF") && holds("SPSSPORT")) {
    return PackageFormat::por;
  }
  return std::nullopt;
}

InputError PackageFile::fault(const Message& reason) const {
  constexpr std::array kNames = {"an SPSS file",        "an SPSS portable file", "a Stata file",
                                 "a Stata file",        "a SAS data set",        "a SAS catalog",
                                 "a SAS transport file"};
  return InputError{reason.code, "{} cannot be read as {}: {}", bytes.name(),
                    kNames.at(static_cast<std::size_t>(format)), reason};
}

InputError PackageFile::damaged() const {
  return fault({"bad_file", "it is cut short or damaged."});
}

}  // namespace evenhand::io
