#pragma once

#include <cstdint>
#include <vector>

#include "core/signals/record.hpp"

namespace seam {

/// An artificial earthquake: white noise under the envelope of Jennings, Housner and Tsai (1968),
/// through the soil filter of Kanai and Tajimi and the high-pass of Clough and Penzien,
///
///   H(s) = (2 z w s + w^2) / (s^2 + 2 z w s + w^2)  *  s^2 / (s^2 + 2 z f s + f^2)
///
/// The high-pass comes last, so that the ground ends near where it began.
struct SyntheticMotion {
  std::uint64_t seed = 1;
  double pga = 1.0;
  double duration = 30.0;
  double step = 0.01;
  double frequency = 2.5;   ///< w, in Hz: firm soil.
  double damping = 0.6;     ///< z
  double high_pass = 0.25;  ///< f, in Hz.
};

/// Gaussian white noise: a new value at every step, at each level in turn.
struct NoiseMotion {
  std::uint64_t seed = 1;
  std::vector<double> rms;
  double duration = 20.0;  ///< Of each level.
  double step = 0.01;
};

/// Both start at zero. The duration must be at least one step.
Record make_record(const SyntheticMotion& motion);
Record make_record(const NoiseMotion& motion);

}  // namespace seam
