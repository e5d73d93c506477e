#include "core/signals/synthetic_motion.hpp"

#include <fmt/core.h>

#include "core/signals/random.hpp"

namespace seam {
namespace {

/// x'' + 2 z w x' + w^2 x = input, from rest, by the trapezoidal rule.
class Oscillator {
 public:
  Oscillator(double frequency, double damping, double step)
      : omega_(2.0 * std::numbers::pi * frequency), damping_(damping), half_step_(step / 2.0) {}

  /// Advances one step and returns x''.
  double acceleration_under(double input) {
    const double c = 2.0 * damping_ * omega_;
    const double k = omega_ * omega_;
    const double h = half_step_;
    x_ += 2.0 * h * v_ + h * h * a_;
    v_ += h * a_;
    a_ = (input - c * v_ - k * x_) / (1.0 + c * h + k * h * h);
    x_ += h * h * a_;
    v_ += h * a_;
    return a_;
  }

 private:
  double omega_;
  double damping_;
  double half_step_;
  double x_ = 0.0;
  double v_ = 0.0;
  double a_ = 0.0;
};

/// Rises for a tenth of the duration, holds until four tenths, and decays to under 1%.
double envelope(double share) {
  if (share < 0.1) return 100.0 * share * share;
  return share < 0.4 ? 1.0 : std::exp(-8.0 * (share - 0.4));
}

}  // namespace

Record make_record(const SyntheticMotion& motion) {
  Record record{fmt::format("Synthetic motion, seed {}", motion.seed), "synthetic", motion.step};
  Random random(motion.seed);
  Oscillator soil(motion.frequency, motion.damping, motion.step);
  Oscillator high_pass(motion.high_pass, motion.damping, motion.step);
  const double steps = std::round(motion.duration / motion.step);
  record.acceleration.resize(static_cast<std::size_t>(steps) + 1);
  for (std::size_t i = 1; i < record.acceleration.size(); ++i) {
    const double bedrock = envelope(static_cast<double>(i) / steps) * random.normal();
    record.acceleration[i] =
        high_pass.acceleration_under(bedrock - soil.acceleration_under(bedrock));
  }
  record.scale_to(motion.pga);
  return record;
}

Record make_record(const NoiseMotion& motion) {
  Record record{fmt::format("White noise, seed {}", motion.seed), "noise", motion.step, {0.0}};
  Random random(motion.seed);
  const long long steps = std::llround(motion.duration / motion.step);
  for (const double rms : motion.rms) {
    for (long long i = 0; i < steps; ++i) record.acceleration.push_back(rms * random.normal());
  }
  return record;
}

}  // namespace seam
