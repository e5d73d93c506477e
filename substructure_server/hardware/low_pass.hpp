#pragma once

#include <array>
#include <numbers>

namespace seam::lab {

/// A third-order Butterworth filter whose state is the filtered signal and its first two
/// derivatives, so that a noisy measurement is never differenced. Stepped by the trapezoidal rule.
class LowPass {
 public:
  LowPass(double cutoff_hz, double step)
      : omega_(2.0 * std::numbers::pi * cutoff_hz), half_step_(step / 2.0) {}

  /// As if the signal had always been `value`.
  void rest_at(double value) {
    state_ = {value, 0.0, 0.0};
    last_input_ = value;
  }

  const std::array<double, 3>& push(double input) {
    // x''' = w^3 (input - x) - 2 w^2 x' - 2 w x'', solved for the mean of x'' over the step.
    auto& [x, v, a] = state_;
    const double w = omega_;
    const double h = half_step_;
    const double pull = w * w * (w * ((input + last_input_) / 2.0 - x - h * v) - 2.0 * v);
    const double mean_a = (a + h * pull) / (1.0 + h * w * (2.0 + h * w * (2.0 + h * w)));
    x += 2.0 * h * (v + h * mean_a);
    v += 2.0 * h * mean_a;
    a = 2.0 * mean_a - a;
    last_input_ = input;
    return state_;
  }

 private:
  double omega_;
  double half_step_;
  std::array<double, 3> state_{};
  double last_input_ = 0.0;
};

}  // namespace seam::lab
