#pragma once

#include "core/substructure.hpp"

namespace seam {

/// All that acts on a structure from t = 0. Each vector holds one row a step, row after row.
struct LoadHistory {
  double step = 0.0;
  Vector load;                 ///< The force applied at each interface DOF.
  Vector ground_acceleration;  ///< Three values a row.

  std::size_t steps() const { return ground_acceleration.size() / 3; }
};

/// A structure, with its own mass and damping, that can only be solved for a whole history at once.
/// Offline iteration uses it. A node offers one through `Substructure::batch_solver`.
class BatchSolver {
 public:
  virtual ~BatchSolver() = default;

  /// The interface's motion from rest, relative to the ground, with a row for each of the load's.
  /// It may take hours, and looks at `interrupted` meanwhile. Throws Error.
  virtual Motion solve(const LoadHistory& history) = 0;
};

}  // namespace seam
