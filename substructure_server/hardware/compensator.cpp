#include "substructure_server/hardware/compensator.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

namespace seam::lab {
namespace {

/// Above a structure's response, and low enough that noise does not swamp the acceleration.
constexpr double cutoff_hz = 15.0;
constexpr double typical_omega = 12.0;
constexpr double most_gain_error = 0.2;
/// A coefficient takes at least this many seconds to cross its range, so the command stays smooth.
constexpr double least_crossing_time = 0.5;

}  // namespace

Compensator::Compensator(const Compensation& settings, double tick, double least_speed)
    : settings_(settings),
      tick_(tick),
      least_speed_(least_speed),
      commands_(std::min(cutoff_hz, 0.1 / tick), tick),
      measurements_(commands_) {
  const double delay = settings.method == Compensation::Method::none ? 0.0 : settings.delay;
  coefficients_ = first_guess_ = {1.0, delay, delay * delay / 2.0};
}

void Compensator::rest_at(double command, double measured) {
  commands_.rest_at(command);
  measurements_.rest_at(measured);
}

double Compensator::command(const Terms& target) const {
  return coefficients_[0] * target[0] + coefficients_[1] * target[1] + coefficients_[2] * target[2];
}

// Motion at one frequency cannot tell a0 from a2. A slight pull towards the first guess, as strong
// as motion at the least speed, settles that.
Compensator::Terms Compensator::fit() const {
  const Eigen::Vector3d pull =
      (least_speed_ * Eigen::Vector3d(1.0 / typical_omega, 1.0, typical_omega)).cwiseAbs2() * 0.1;
  Eigen::Matrix3d matrix(normal_matrix_[0].data());
  matrix.diagonal() += pull;
  const Eigen::Vector3d best =
      matrix.llt().solve(Eigen::Vector3d(normal_right_.data()) +
                         pull.cwiseProduct(Eigen::Vector3d(first_guess_.data())));
  return {best[0], best[1], best[2]};
}

void Compensator::learn(double command, double measured) {
  if (settings_.method != Compensation::Method::adaptive) return;
  const Terms& cause = commands_.push(command);
  const Terms& effect = measurements_.push(measured);
  if (std::hypot(cause[1], cause[2] / typical_omega) < least_speed_) return;

  // Weights that fade exponentially, with the same mean age as an even window's.
  const double weight = 2.0 * tick_ / settings_.window;
  for (std::size_t i = 0; i < 3; ++i) {
    normal_right_[i] += weight * (effect[i] * cause[0] - normal_right_[i]);
    for (std::size_t j = 0; j < 3; ++j) {
      normal_matrix_[i][j] += weight * (effect[i] * effect[j] - normal_matrix_[i][j]);
    }
  }
  const double delay = settings_.most_delay;
  const Terms least = {1.0 - most_gain_error, 0.0, 0.0};
  const Terms most = {1.0 + most_gain_error, delay, delay * delay / 2.0};
  const Terms best = fit();
  for (std::size_t i = 0; i < 3; ++i) {
    if (!std::isfinite(best[i])) return;
    const double most_change = (most[i] - least[i]) * tick_ / least_crossing_time;
    coefficients_[i] += std::clamp(std::clamp(best[i], least[i], most[i]) - coefficients_[i],
                                   -most_change, most_change);
  }
}

}  // namespace seam::lab
