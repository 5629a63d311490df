#include "evenhand/metrics/own_limit.hpp"

#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/criteria.hpp"

namespace evenhand {

OwnLimit OwnLimit::parse(std::string_view option, std::string_view text, double most) {
  const std::size_t equals = text.rfind('=');
  const std::string_view name = trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty()) {
    throw InputError("bad_option_value",
                     "{} {}: write a group column, a criterion or COL:criterion, then '=', then "
                     "the limit.",
                     OptionName{option}, quote(text));
  }
  const double value =
      parse_number(option, std::string(trim(text.substr(equals + 1))), {0, most}, false);
  const std::size_t colon = name.rfind(':');
  const bool has_colon = colon != std::string_view::npos;
  const std::string_view last = has_colon ? trim(name.substr(colon + 1)) : name;
  if (std::ranges::count(criteria(), last, &Criterion::name) == 0)
    return {std::string(name), "", value};
  return {std::string(has_colon ? trim(name.substr(0, colon)) : ""), std::string(last), value};
}

std::string OwnLimit::text() const {
  const bool names_both = !column.empty() && !criterion.empty();
  return column + (names_both ? ":" : "") + criterion + "=" + number_text(value);
}

}  // namespace evenhand
