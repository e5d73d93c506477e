#pragma once

#include <cstdint>
#include <vector>

#include "core/signals/random.hpp"

namespace seam {

/// An evenly sampled signal with its first two derivatives.
struct Waveform {
  std::vector<double> value;
  std::vector<double> rate;
  std::vector<double> second_rate;

  std::size_t size() const { return value.size(); }
  /// Goes on with `next`, whose first sample falls on this one's last and replaces it.
  void append(Waveform next);
};

/// Frequencies in Hz.
struct Band {
  double from = 0.0;
  double to = 0.0;
};

// Test histories. Each starts and ends at rest, with no jump in value, rate or second rate, and
// its derivatives are exact. Durations are rounded to whole steps.

/// `cycles` whole cycles, between one that fades in and one that fades out.
Waveform sine_wave(double amplitude, double frequency, double cycles, double step);

/// A sine whose frequency changes linearly with time. It fades in and out over a cycle, or over a
/// tenth of the duration if that is shorter.
Waveform sine_sweep(double amplitude, Band band, double duration, double step);

/// Noise of even power over the band and none outside it, which fades in and out over a twentieth
/// of the duration. Its greatest magnitude is `peak`.
Waveform band_limited_noise(double peak, Band band, double duration, double step, Random& random);

/// From 0 to +amplitude and -amplitude, `cycles` times, and back, halting at each peak.
Waveform reversed_cycles(double amplitude, std::int64_t cycles, double period, double step);

/// From rest at `from` to rest at `to`. The greatest rate is 15/8 of the mean.
Waveform smooth_move(double from, double to, double duration, double step);

}  // namespace seam
