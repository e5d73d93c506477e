#include "core/signals/response_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Core>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

constexpr int lanes = 16;
using Lanes = Eigen::Array<double, lanes, 1>;

constexpr double looks_a_period = 72.0;
/// A long-period oscillator's peak is as sharp as the ground's displacement, which has such
/// periods.
constexpr double ground_period = 0.2;

struct Oscillator {
  double omega;
  double ratio;

  double damped_omega() const { return omega * std::sqrt(1.0 - ratio * ratio); }

  /// Displacement and velocity after `time`, from u and v, under a load a unit mass that goes
  /// linearly from `first` to `last`.
  std::pair<double, double> after(double time, double u, double v, double first,
                                  double last) const {
    const double stiffness = omega * omega;
    const double forced_v = last == first ? 0.0 : (last - first) / time / stiffness;
    const double forced_u = first / stiffness - 2.0 * ratio * forced_v / omega;
    u -= forced_u;
    v -= forced_v;
    const double decay = std::exp(-ratio * omega * time);
    const double cosine = decay * std::cos(damped_omega() * time);
    const double sine = decay * std::sin(damped_omega() * time) / damped_omega();
    return {u * cosine + (v + ratio * omega * u) * sine + forced_u + forced_v * time,
            v * cosine - (stiffness * u + ratio * omega * v) * sine + forced_v};
  }

  /// The magnitude at the first turn of a free vibration, which is its greatest.
  double free_peak(double u, double v) const {
    double angle = std::atan2(v * damped_omega(), omega * (omega * u + ratio * v));
    if (angle < 0.0) angle += std::numbers::pi;
    return std::abs(after(angle / damped_omega(), u, v, 0.0, 0.0).first);
  }
};

Oscillator oscillator_of(double period, double ratio) {
  return {2.0 * std::numbers::pi / (period > 0.0 ? period : 1.0), ratio};
}

}  // namespace

RunningSpectrum::RunningSpectrum(double step, std::span<const double> periods, double damping_ratio)
    : step_(step), ratio_(damping_ratio) {
  if (!(damping_ratio >= 0.0 && damping_ratio < 1.0)) {
    throw Error(ErrorKind::input,
                "The damping ratio is {}; expected a fraction from 0 to below 1, such as 0.05.",
                damping_ratio);
  }
  for (const double period : periods) {
    if (!(period >= 0.0 && std::isfinite(period)))
      throw Error(ErrorKind::input, "A period is {} s; expected 0 or more.", period);
    states_.push_back({period});
  }
}

void RunningSpectrum::advance(std::span<State> states, std::span<const double> acceleration) const {
  // An oscillator that is quicker than the samples all but follows the ground.
  const double least = std::ranges::min(states, {}, &State::period).period;
  const double shortest = std::max(std::min(least, ground_period), step_);
  const int parts = static_cast<int>(std::ceil(looks_a_period * step_ / shortest));
  // What a step makes of a unit of u, of v, and of the load at its start and at its end.
  std::array<Lanes, 4> to_u;
  std::array<Lanes, 4> to_v;
  Lanes u;
  Lanes v;
  Lanes peak;
  for (int lane = 0; lane < lanes; ++lane) {
    const State state = lane < std::ssize(states) ? states[lane] : State();
    std::tie(u[lane], v[lane], peak[lane]) = std::tuple(state.u, state.v, state.peak);
    for (int i = 0; i < 4; ++i) {
      std::tie(to_u[i][lane], to_v[i][lane]) =
          oscillator_of(state.period, ratio_).after(step_ / parts, i == 0, i == 1, i == 2, i == 3);
    }
  }
  double load = last_.value_or(acceleration[0]);
  for (const double sample : acceleration.subspan(last_ ? 0 : 1)) {
    const double rise = (sample - load) / parts;
    for (int part = 0; part < parts; ++part, load += rise) {
      const Lanes next_u = to_u[2] * load + to_u[3] * (load + rise) + to_u[0] * u + to_u[1] * v;
      v = to_v[2] * load + to_v[3] * (load + rise) + to_v[0] * u + to_v[1] * v;
      u = next_u;
      peak = peak.max(u.abs());
    }
    load = sample;
  }
  for (int lane = 0; lane < std::ssize(states); ++lane)
    states[lane] = {states[lane].period, u[lane], v[lane], peak[lane]};
}

void RunningSpectrum::extend(std::span<const double> acceleration) {
  if (acceleration.empty()) return;
  for (std::size_t first = 0; first < states_.size(); first += lanes) {
    const std::size_t count = std::min<std::size_t>(lanes, states_.size() - first);
    advance(std::span(states_).subspan(first, count), acceleration);
  }
  last_ = acceleration.back();
  peak_ = std::max(peak_, largest_magnitude(acceleration));
}

std::vector<double> RunningSpectrum::values() const {
  std::vector<double> spectrum;
  for (const auto& [period, u, v, peak] : states_) {
    const Oscillator own = oscillator_of(period, ratio_);
    const double greatest = std::max(peak, own.free_peak(u, v));
    spectrum.push_back(period > 0.0 ? own.omega * own.omega * greatest : peak_);
  }
  return spectrum;
}

std::vector<double> response_spectrum(const Record& record, std::span<const double> periods,
                                      double damping_ratio) {
  RunningSpectrum spectrum(record.step, periods, damping_ratio);
  spectrum.extend(record.acceleration);
  return spectrum.values();
}

}  // namespace seam
