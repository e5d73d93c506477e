#include "core/consistent_units.hpp"

#include <cmath>

#include "core/error.hpp"

namespace seam {

ConsistentUnits ConsistentUnits::read(const Field& file) {
  const std::optional<Field> table = file.find("units");
  if (!table) return {};
  const auto in_si = [&](std::string_view key, double otherwise) {
    const std::optional<Field> unit = table->find(key);
    return unit ? parse_unit(unit->text()).value().in_si : otherwise;
  };
  const ConsistentUnits units{in_si("length", 1.0), in_si("force", 1.0)};
  if (std::abs(in_si("mass", units.mass()) / units.mass() - 1.0) > 1e-9) {
    table->at("mass").reject("force * s2 / length, the only mass that the other program knows",
                             "Check the length and the force, and leave the mass out.");
  }
  return units;
}

ConsistentUnits ConsistentUnits::parse(std::string_view text) {
  if (const std::size_t comma = text.find(','); comma != std::string_view::npos) {
    std::optional<Unit> length = parse_unit(text.substr(0, comma));
    std::optional<Unit> force = parse_unit(text.substr(comma + 1));
    if (length && length->dimension == dimension::force) length.swap(force);
    if (length && length->dimension == dimension::length && force &&
        force->dimension == dimension::force) {
      return {length->in_si, force->in_si};
    }
  }
  throw Error(ErrorKind::input,
              "The units are '{}'; expected a force and a length, such as kip,in or kN,m.", text);
}

}  // namespace seam
