#include "core/files/column_names.hpp"

#include <cctype>

#include "core/units.hpp"

namespace seam {

std::string unit_ending(std::string unit) {
  if (const auto known = parse_unit(unit); known && known->in_si == 1.0) {
    unit = si_suffix(known->dimension);
  }
  for (char& letter : unit) letter = std::isalnum(letter & 0xff) ? letter : '_';
  return unit.empty() ? "" : "_" + unit;
}

}  // namespace seam
