#pragma once

#include <string>
#include <string_view>

namespace evenhand {

/// A tolerance or a ratio for one group column, for one criterion, or for the two together.
struct OwnLimit {
  /// Empty stands for all.
  std::string column;
  std::string criterion;
  double value = 0;

  /// Reads "COL=X", "criterion=X" or "COL:criterion=X", with X from 0 to `most`. A name that is no
  /// criterion is taken for a column. `option` starts the error.
  static OwnLimit parse(std::string_view option, std::string_view text, double most);
  std::string text() const;

  bool operator==(const OwnLimit&) const = default;
};

}  // namespace evenhand
