#pragma once

#include <vector>

#include "coordinator/experiment.hpp"
#include "core/dynamics/equation.hpp"

namespace seam {

/// The ground motion and the nodal loads of an experiment's dynamic stage.
class DynamicLoads {
 public:
  /// `held` is the load that the static stages left on. `experiment` must outlive this.
  DynamicLoads(const Experiment& experiment, Vector held);

  /// Sets the stage, the time, the ground acceleration and the load of a step.
  void fill(std::int64_t step, Loading& loading) const;

 private:
  const Experiment& experiment_;
  Vector held_;
  std::vector<Vector> shaken_masses_;  // For each ground motion, M iota.
};

}  // namespace seam
