#pragma once

#include <numbers>

namespace seam {

/// The velocity and displacement of an acceleration A, without the drift of plain integration: u'
/// and u of u'' + sqrt(2) corner u' + corner^2 u = A, by the trapezoidal rule. It is causal, and
/// leaves out what lies below the circular frequency `corner`.
class DriftFreeIntegral {
 public:
  explicit DriftFreeIntegral(double corner) : corner_(corner) {}

  /// `mean_acceleration` is the mean of A over the step.
  void advance(double mean_acceleration, double time_step) {
    const double stiffness = corner_ * corner_;
    const double loss = time_step * (damping() / 2.0 + stiffness * time_step / 4.0);
    const double last_velocity = velocity_;
    velocity_ =
        ((1.0 - loss) * velocity_ + time_step * (mean_acceleration - stiffness * displacement_)) /
        (1.0 + loss);
    displacement_ += time_step * (last_velocity + velocity_) / 2.0;
  }

  double displacement() const { return displacement_; }
  double velocity() const { return velocity_; }
  /// u'', given A at the end of the last step.
  double acceleration(double unfiltered) const {
    return unfiltered - damping() * velocity_ - corner_ * corner_ * displacement_;
  }

 private:
  double damping() const { return std::numbers::sqrt2 * corner_; }

  double corner_;
  double displacement_ = 0.0;
  double velocity_ = 0.0;
};

}  // namespace seam
