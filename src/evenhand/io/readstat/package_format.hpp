#pragma once

#include <optional>

#include "evenhand/base/error.hpp"
#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// The formats of the statistics packages. `old_dta` is that of Stata 12 and before.
enum class PackageFormat { sav, por, dta, old_dta, sas7bdat, sas7bcat, xpt };

/// By the first bytes.
std::optional<PackageFormat> package_format(const Bytes& bytes);

struct PackageFile {
  const Bytes& bytes;
  PackageFormat format;

  bool is_spss() const { return format == PackageFormat::sav || format == PackageFormat::por; }
  bool is_stata() const { return format == PackageFormat::dta || format == PackageFormat::old_dta; }
  bool is_sas() const { return !is_spss() && !is_stata(); }

  /// A refusal that names the file and its format, with the code of `reason`.
  InputError fault(const Message& reason) const;
  InputError damaged() const;
};

}  // namespace evenhand::io
