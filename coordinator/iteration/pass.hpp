#pragma once

#include <array>
#include <vector>

#include "core/substructure.hpp"

namespace seam {

inline constexpr std::array motion_quantities = {&Motion::displacement, &Motion::velocity,
                                                 &Motion::acceleration};

/// One DOF of a played substructure, in its own coordinates, through one pass: a value a step.
struct Trace {
  Vector applied;  ///< The restoring force that the structure was solved under.
  Motion motion;   ///< What came of that.
  Vector answered;
};

/// A trace for each DOF of each played substructure, in order.
using Pass = std::vector<Trace>;

}  // namespace seam
