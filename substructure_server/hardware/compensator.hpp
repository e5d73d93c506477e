#pragma once

#include <array>

#include "substructure_server/hardware/low_pass.hpp"

namespace seam::lab {

struct Compensation {
  enum class Method { adaptive, polynomial, none };

  Method method = Method::adaptive;
  double delay = 0.0;       ///< As far as it is known.
  double most_delay = 0.0;  ///< The adaptive method never leads by more.
  double window = 1.5;      ///< The seconds of motion that it remembers.
};

/// Makes up for one actuator's delay by commanding
///
///   a0 x + a1 x' + a2 x''
///
/// in place of the target x, which is counted from the run's origin. Polynomial extrapolation by a
/// delay tau has a0 = 1, a1 = tau, a2 = tau^2 / 2. The adaptive time series of Chae, Kazemibidokhti
/// and Ricles (2013), Earthquake Engng Struct. Dyn. 42(11), 1697-1715, starts from those and keeps
/// fitting them, so that the same sum over the measured motion gives the command that caused it.
class Compensator {
 public:
  using Terms = std::array<double, 3>;

  /// The fit learns only from motion faster than `least_speed`, since noise rules below it.
  Compensator(const Compensation& settings, double tick, double least_speed);

  /// Call before the first tick, with the actuator at a standstill.
  void rest_at(double command, double measured);
  double command(const Terms& target) const;
  /// Call once a tick.
  void learn(double command, double measured);

  double estimated_delay() const { return coefficients_[1] / coefficients_[0]; }

 private:
  Terms fit() const;

  Compensation settings_;
  double tick_;
  double least_speed_;
  Terms first_guess_;
  Terms coefficients_;
  LowPass commands_;
  LowPass measurements_;
  std::array<Terms, 3> normal_matrix_{};
  Terms normal_right_{};
};

}  // namespace seam::lab
