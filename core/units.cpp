#include "core/units.hpp"

#include <map>
#include <string>

#include "core/names.hpp"

namespace seam {

std::optional<Unit> parse_unit(std::string_view text) {
  constexpr double pound = 0.45359237;
  static const std::map<std::string, Unit> units = {
      {"m", {1.0, dimension::length}},
      {"cm", {1e-2, dimension::length}},
      {"mm", {1e-3, dimension::length}},
      {"in", {0.0254, dimension::length}},
      {"ft", {0.3048, dimension::length}},
      {"n", {1.0, dimension::force}},
      {"kn", {1e3, dimension::force}},
      {"lbf", {pound * standard_gravity, dimension::force}},
      {"kip", {1e3 * pound * standard_gravity, dimension::force}},
      {"kg", {1.0, dimension::mass}},
      {"t", {1e3, dimension::mass}},
  };
  const auto found = units.find(lower_case(text));
  if (found == units.end()) return std::nullopt;
  return found->second;
}

}  // namespace seam
