#pragma once

#include "core/files/field.hpp"
#include "core/substructure.hpp"

namespace seam {

/// The clipped-optimal controller of a semi-active damper: Dyke, Spencer, Sain and Carlson (1996),
/// Smart Mater. Struct. 5(5), 565-575. A linear feedback on the motion of its points gives the
/// force that an ideal actuator would answer. The voltage is full while the damper's force is of
/// that sign and smaller, and off otherwise. It adds no force of its own. Throws Error (input).
SubstructureFactory read_clipped_optimal_node(const Field& file);

}  // namespace seam
