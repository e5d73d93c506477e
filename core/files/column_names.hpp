#pragma once

#include <array>
#include <string>

#include "core/dof.hpp"

namespace seam {

/// How the headers of a DOF's displacement, velocity and acceleration end, in the tables that
/// Seam writes.
inline std::array<std::string, 3> motion_endings(Dof dof) {
  const std::string unit = is_rotation(dof) ? "rad" : "m";
  return {"_displacement_" + unit, "_velocity_" + unit + "_s", "_acceleration_" + unit + "_s2"};
}

inline std::string force_ending(Dof dof) { return is_rotation(dof) ? "_moment_N_m" : "_force_N"; }

/// For a named input or output: "m/s2" gives "_m_s2".
std::string unit_ending(std::string unit);

}  // namespace seam
