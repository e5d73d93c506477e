#include "core/signals/waveforms.hpp"

#include <algorithm>

#include "core/dynamics/vectors.hpp"
#include "core/signals/multisine.hpp"

namespace seam {
namespace {

constexpr double two_pi = 2.0 * std::numbers::pi;

/// A value with its first two derivatives by time.
struct Jet {
  double value = 0.0;
  double rate = 0.0;
  double second_rate = 0.0;

  Jet operator*(const Jet& other) const {
    return {value * other.value, rate * other.value + value * other.rate,
            second_rate * other.value + 2.0 * rate * other.rate + value * other.second_rate};
  }
};

/// The quintic that rises from 0 to 1 as `time` goes from 0 to `duration`, and is level at both
/// ends.
Jet rise(double time, double duration) {
  const double x = std::clamp(time / duration, 0.0, 1.0);
  return {x * x * x * (10.0 + x * (6.0 * x - 15.0)),
          30.0 * x * x * (1.0 - x) * (1.0 - x) / duration,
          60.0 * x * (1.0 - x) * (1.0 - 2.0 * x) / (duration * duration)};
}

double in_whole_steps(double duration, double step) {
  return std::max(1.0, std::round(duration / step)) * step;
}

Jet fade(double time, double duration, double fade_in, double fade_out) {
  Jet fall = rise(duration - time, fade_out);
  fall.rate = -fall.rate;
  return rise(time, fade_in) * fall;
}

Jet sine_of(double amplitude, const Jet& phase) {
  const double sine = amplitude * std::sin(phase.value);
  const double cosine = amplitude * std::cos(phase.value);
  return {sine, cosine * phase.rate, cosine * phase.second_rate - sine * phase.rate * phase.rate};
}

constexpr auto parts = {&Waveform::value, &Waveform::rate, &Waveform::second_rate};

std::size_t samples_in(double duration, double step) { return std::llround(duration / step) + 1; }

void put(const Jet& jet, std::size_t index, Waveform& waveform) {
  // Adding zero turns -0 into 0.
  waveform.value[index] = jet.value + 0.0;
  waveform.rate[index] = jet.rate + 0.0;
  waveform.second_rate[index] = jet.second_rate + 0.0;
}

template <typename Function>
Waveform sample(double duration, double step, Function at) {
  Waveform waveform;
  for (const auto part : parts) (waveform.*part).resize(samples_in(duration, step));
  for (std::size_t i = 0; i < waveform.size(); ++i)
    put(at(static_cast<double>(i) * step), i, waveform);
  return waveform;
}

}  // namespace

void Waveform::append(Waveform next) {
  if (value.empty()) {
    *this = std::move(next);
    return;
  }
  for (const auto part : parts) {
    (this->*part).pop_back();
    (this->*part).insert((this->*part).end(), (next.*part).begin(), (next.*part).end());
  }
}

Waveform sine_wave(double amplitude, double frequency, double cycles, double step) {
  const double duration = in_whole_steps((cycles + 2.0) / frequency, step);
  const double omega = two_pi * frequency;
  return sample(duration, step, [&](double time) {
    return sine_of(amplitude, {omega * time, omega}) *
           fade(time, duration, 1.0 / frequency, 1.0 / frequency);
  });
}

Waveform sine_sweep(double amplitude, Band band, double duration, double step) {
  duration = in_whole_steps(duration, step);
  const double start = two_pi * band.from;
  const double slope = two_pi * (band.to - band.from) / duration;
  const auto fading = [&](double frequency) { return 1.0 / std::max(frequency, 10.0 / duration); };
  return sample(duration, step, [&](double time) {
    const Jet phase{(start + 0.5 * slope * time) * time, start + slope * time, slope};
    return sine_of(amplitude, phase) * fade(time, duration, fading(band.from), fading(band.to));
  });
}

Waveform band_limited_noise(double peak, Band band, double duration, double step, Random& random) {
  duration = in_whole_steps(duration, step);
  // Tones closer than 1 / duration could not be told apart.
  const double count = std::clamp(std::abs(band.to - band.from) * duration, 16.0, 512.0);
  Waveform noise =
      multisine(band, static_cast<std::size_t>(count), samples_in(duration, step), step, random);
  const double fading = duration / 20.0;
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double time = static_cast<double>(i) * step;
    if (time > fading && time < duration - fading) continue;
    const Jet whole{noise.value[i], noise.rate[i], noise.second_rate[i]};
    put(whole * fade(time, duration, fading, fading), i, noise);
  }
  const double reached = largest_magnitude(noise.value);
  const double scale = reached > 0.0 ? peak / reached : 0.0;
  for (const auto part : parts) {
    for (double& value : noise.*part) value *= scale;
  }
  return noise;
}

Waveform reversed_cycles(double amplitude, std::int64_t cycles, double period, double step) {
  Waveform waveform = smooth_move(0.0, amplitude, period / 4.0, step);
  for (std::int64_t half = 1; half < 2 * cycles; ++half) {
    waveform.append(smooth_move(amplitude, -amplitude, period / 2.0, step));
    amplitude = -amplitude;
  }
  waveform.append(smooth_move(amplitude, 0.0, period / 4.0, step));
  return waveform;
}

Waveform smooth_move(double from, double to, double duration, double step) {
  duration = in_whole_steps(duration, step);
  return sample(duration, step, [&](double time) {
    Jet jet = rise(time, duration) * Jet{to - from};
    jet.value += from;
    return jet;
  });
}

}  // namespace seam
