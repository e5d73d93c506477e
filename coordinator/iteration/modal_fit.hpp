#pragma once

#include <vector>

#include "coordinator/iteration/pass.hpp"

namespace seam {

struct FittedMode {
  double frequency = 0.0;
  double damping_ratio = 0.0;
  Vector shape;  ///< At the played DOFs, for a modal mass of 1.
};

struct FittedModes {
  std::vector<FittedMode> modes;
  double error = 1.0;  ///< What they leave unexplained, as a share of what the force does.
};

/// The structure's modes, from how its velocity changes with the force between `passes`, which are
/// in order. `work` turns each DOF's force into the one that does work on its motion, which differs
/// where a substructure is scaled.
///
/// A single pass will do if its force is unlike the `ground` accelerations, since the modes then
/// answer the two in ways that can be told apart. Only its second half is used, by when a structure
/// has most often stopped yielding. There are no modes if the force's effect does not stand out.
FittedModes fit_modes(const std::vector<const Pass*>& passes, const std::vector<Vector>& ground,
                      const Vector& work, double step);

}  // namespace seam
