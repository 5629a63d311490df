#include "evenhand/report/pages/figures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"

namespace evenhand::report {

constexpr const char* kNotAvailable = "n/a";

std::string percent(double share) {
  if (std::isnan(share)) return kNotAvailable;
  if (share > 1e-12 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1 - 1e-12) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * share);
}

std::string signed_points(double change) {
  if (std::isnan(change)) return kNotAvailable;
  return change == 0 ? "0.0" : fmt::format("{:+.1f}", 100 * change);
}

std::string decimal(double number) {
  return std::isnan(number) ? kNotAvailable : fmt::format("{:.3f}", number);
}

std::string significant(double number) {
  if (std::isnan(number)) return kNotAvailable;
  const double size = std::abs(number);
  return size >= 1000 && size < 1e12 ? count_text(number) : fmt::format("{:.4g}", number + 0.0);
}

std::string headcount(double people) {
  if (std::isnan(people)) return kNotAvailable;
  return people >= 1000 || std::abs(people - std::round(people)) < 0.05
             ? count_text(people)
             : fmt::format("{:.1f}", people);
}

std::string p_value_text(double p) { return p < 0.001 ? "<0.001" : decimal(p); }

std::string counted(double count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", headcount(count), count == 1 ? one : many);
}

std::string listed(std::vector<std::string> parts, std::size_t most) {
  if (parts.size() > most + 1) {
    const std::size_t rest = parts.size() - most;
    parts.resize(most);
    parts.push_back(count_text(rest) + " more");
  }
  if (parts.size() < 2) return join(parts, "");
  const bool has_commas = std::ranges::any_of(
      parts, [](const std::string& part) { return part.find(", ") != std::string::npos; });
  return join(std::span(parts).first(parts.size() - 1), has_commas ? "; " : ", ") +
         (has_commas ? "; and " : " and ") + parts.back();
}

TableCell figure_cell(const Figure& figure, Format format, bool with_interval) {
  const auto [value, low, high] = ranged(figure);
  if (!figure.defined()) return {figure.reason ? "undefined" : kNotAvailable};
  if (!with_interval || (std::isnan(low) && std::isnan(high))) return {format(value)};
  if (std::isnan(high)) return {format(value), format(low) + " or more"};
  if (std::isnan(low)) return {format(value), format(high) + " or less"};
  return {format(value), format(low) + " to " + format(high)};
}

}  // namespace evenhand::report
