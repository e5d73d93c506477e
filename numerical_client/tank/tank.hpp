#pragma once

#include "core/files/field.hpp"
#include "core/substructure.hpp"
#include "numerical_client/tank/liquid.hpp"

namespace seam {

/// A tank of `liquid` that stands on one point and is shaken along `dof`. It takes steps of any
/// length. If it runs dry it throws Error (numerical); in a provisional history it goes on as a
/// rigid mass instead, and says so in its remarks.
std::unique_ptr<Substructure> make_tank(std::string kind, std::unique_ptr<Liquid> liquid, Dof dof);

// The node files that docs/tank.md describes. Each reader throws Error (input).
SubstructureFactory read_sloshing_tank_node(const Field& file);
SubstructureFactory read_housner_tank_node(const Field& file);

}  // namespace seam
