#pragma once

namespace seam {

/// A mode of unit mass, stepped by the trapezoidal rule.
class Oscillator {
 public:
  Oscillator(double frequency, double damping_ratio, double step)
      : stiffness_(frequency * frequency),
        damping_(2.0 * damping_ratio * frequency),
        step_(step),
        yield_(1.0 / (1.0 + 0.5 * step * damping_ + 0.25 * step * step * stiffness_)) {}

  /// The acceleration that a step's load of 1 adds.
  double yield() const { return yield_; }
  /// A step under no load.
  void coast() {
    u += step_ * (v + 0.25 * step_ * a);
    v += 0.5 * step_ * a;
    a = 0.0;
    load(-damping_ * v - stiffness_ * u);
  }
  /// Adds a load to the last step.
  void load(double force) {
    const double gained = yield_ * force;
    a += gained;
    v += 0.5 * step_ * gained;
    u += 0.25 * step_ * step_ * gained;
  }

  double u = 0.0;
  double v = 0.0;
  double a = 0.0;

 private:
  double stiffness_;
  double damping_;
  double step_;
  double yield_;
};

}  // namespace seam
