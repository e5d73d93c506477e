#pragma once

#include <vector>

#include "coordinator/iteration/modal_fit.hpp"
#include "coordinator/iteration/twin.hpp"

namespace seam {

/// A linear model of how the structure's motion at the played DOFs changes with the force there:
/// a few damped modes. It is causal and passive.
class ModalModel {
 public:
  /// `work` is as for `fit_modes`.
  ModalModel(std::vector<FittedMode> modes, Vector work, double step)
      : modes_(std::move(modes)), work_(std::move(work)), step_(step) {}

  /// The motion of `pass`, less what the model puts down to the applied force.
  std::vector<Motion> unloaded_motion(const Pass& pass) const;
  /// The force and the motion when this model, which moves by `unloaded` under no force, is joined
  /// to `twins`, which answer with `extra` beyond their own force. The pass has no answers yet.
  Pass join(const std::vector<Motion>& unloaded, const std::vector<Twin>& twins,
            std::vector<Vector> extra) const;

 private:
  std::vector<FittedMode> modes_;
  Vector work_;
  double step_;
};

}  // namespace seam
