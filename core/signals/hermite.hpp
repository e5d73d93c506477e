#pragma once

#include <algorithm>
#include <cmath>

namespace seam {

/// The cubic through a displacement and a velocity at each end of a step: how an interface moves
/// between two commands. `share` runs from 0 to 1 over the step.
class Hermite {
 public:
  Hermite(double u0, double v0, double u1, double v1, double step)
      : u0_(u0), v0_(v0), middle_(3.0 * (u1 - u0) / step - v0 - v1), v1_(v1), step_(step) {}

  double displacement(double share) const {
    const double cubic = (v0_ - 2.0 * middle_ + v1_) / 3.0;
    return u0_ + step_ * share * (v0_ + share * (middle_ - v0_ + share * cubic));
  }
  double velocity(double share) const {
    const double rest = 1.0 - share;
    return rest * (rest * v0_ + 2.0 * share * middle_) + share * share * v1_;
  }
  /// No speed within the step is greater.
  double speed_bound() const { return std::max({std::abs(v0_), std::abs(middle_), std::abs(v1_)}); }

 private:
  double u0_;
  double v0_;
  double middle_;  // The velocity's middle Bezier coefficient.
  double v1_;
  double step_;
};

}  // namespace seam
