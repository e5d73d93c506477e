#pragma once

#include "core/files/field.hpp"
#include "core/substructure.hpp"

namespace seam::solver {

// The node files of the built-in solver and devices, which docs/nodes.md and docs/frames.md
// describe. Each reader throws Error (input).

SubstructureFactory read_spring_node(const Field& file);
SubstructureFactory read_dashpot_node(const Field& file);
SubstructureFactory read_mass_node(const Field& file);
SubstructureFactory read_tuned_mass_node(const Field& file);
SubstructureFactory read_shear_building_node(const Field& file);
SubstructureFactory read_structure_node(const Field& file);
SubstructureFactory read_matrices_node(const Field& file);
SubstructureFactory read_reduced_node(const Field& file);
SubstructureFactory read_mr_damper_node(const Field& file);

}  // namespace seam::solver
