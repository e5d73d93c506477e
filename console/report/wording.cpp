#include "console/report/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/files/table.hpp"

namespace seam::report {

std::string number(double value, int digits) {
  if (!std::isfinite(value)) return "–";
  const bool is_long = std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e12;
  if (!is_long) return fmt::format("{:.{}g}", value + 0.0, digits);
  return (value < 0.0 ? "-" : "") + grouped(std::llround(std::abs(value)));
}

std::string with_unit(double value, std::string_view unit) {
  return number(value) + (unit.empty() ? "" : "\u00a0") + unit_for_people(unit);
}

std::string percent(double fraction) {
  return number(100.0 * fraction, 3) + (std::isfinite(fraction) ? "%" : "");
}

std::string grouped(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

std::string unit_for_people(std::string_view unit) {
  std::string text;
  for (const char letter : unit)
    text += letter == '2' ? "²" : letter == '*' ? "·" : std::string_view(&letter, 1);
  return text;
}

std::string short_name(const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0] & 0xff));
  return text;
}

std::string spaced(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', ' ');
  return text;
}

Quantity::Quantity(std::string_view header) : kind("Value") {
  const Column column = column_named(header);
  name = spaced(column.name);
  if (!column.unit) return;
  unit = si_unit(column.unit->dimension);
  const std::string_view usual = quantity_name(column.unit->dimension).value_or(kind);
  kind = unit == "m"     ? "Displacement"
         : unit == "rad" ? "Rotation"
                         : capitalised(std::string(usual));
}

}  // namespace seam::report
