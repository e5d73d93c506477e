#pragma once

#include <string_view>

#include "core/dof.hpp"
#include "core/files/field.hpp"

namespace seam {

/// The units of a program that converts none, as OpenSees and OpenFresco: a length and a force,
/// each given in SI, with seconds and radians.
struct ConsistentUnits {
  double length = 1.0;
  double force = 1.0;

  /// The `units` of a file's top table. Throws Error (input) if they hold a mass of their own.
  static ConsistentUnits read(const Field& file);
  /// A length and a force in either order, such as "kip,in". Throws Error (input).
  static ConsistentUnits parse(std::string_view text);

  double mass() const { return force / length; }
  double motion_at(Dof dof) const { return is_rotation(dof) ? 1.0 : length; }
  double force_at(Dof dof) const { return is_rotation(dof) ? force * length : force; }
};

}  // namespace seam
