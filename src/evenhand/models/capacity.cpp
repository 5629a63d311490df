#include "evenhand/models/capacity.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/cohort.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

Capacity Capacity::parse(std::string_view text) {
  std::string_view number = trim(text);
  const bool percent = number.ends_with('%');
  if (percent) number.remove_suffix(1);
  if (const auto amount = plain_number(trim(number)); amount && *amount >= 0) {
    const bool fits = percent ? *amount <= 100 : *amount == std::floor(*amount);
    if (fits) return {*amount, percent};
  }
  throw InputError("bad_option_value",
                   "{@capacity} {}: give a whole number of places, such as 150, or a percentage "
                   "from 0% to 100%.",
                   quote(text));
}

std::string Capacity::text() const { return number_text(amount) + (percent ? "%" : ""); }

double Capacity::places(double people) const {
  const double whole = percent ? 100 : among;
  if (whole <= 0) return std::min(people, amount);
  // The nudge keeps 29% of 100 from rounding down to 28.
  return std::min(people, std::floor(amount * people / whole * (1 + 1e-14)));
}

double Capacity::room(const RowWeights& row_weights, std::size_t rows) const {
  const double people = total_weight(row_weights.people, rows);
  if (!row_weights.sampled()) return places(people);
  return places(people) * (total_weight(row_weights.weight, rows) / people);
}

}  // namespace evenhand
