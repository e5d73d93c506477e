#pragma once

#include <vector>

#include "coordinator/iteration/pass.hpp"
#include "coordinator/iteration/twin.hpp"

namespace seam {

/// A linear model of how the structure's motion at the played DOFs changes with the force there:
/// a few damped modes, fitted to the differences between passes. It is causal and passive.
class ModalModel {
 public:
  /// `passes` are in order. `work` turns each DOF's force into the one that does work on its
  /// motion, which differs where a substructure is scaled. With one pass there are no modes.
  ModalModel(const std::vector<const Pass*>& passes, Vector work, double step);

  /// The motion of `pass`, less what the model puts down to the applied force.
  std::vector<Motion> unloaded_motion(const Pass& pass) const;
  /// The force at each DOF when this model, which moves by `unloaded` under no force, is joined to
  /// `twins`, which answer with `extra` beyond their own force.
  std::vector<Vector> join(const std::vector<Motion>& unloaded, const std::vector<Twin>& twins,
                           std::vector<Vector> extra) const;

  struct Mode {
    double frequency = 0.0;
    double damping_ratio = 0.0;
    Vector shape;  ///< For a modal mass of 1.
  };

 private:
  Vector work_;
  double step_;
  std::vector<Mode> modes_;
};

}  // namespace seam
