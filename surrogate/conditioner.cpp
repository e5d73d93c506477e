#include "surrogate/conditioner.hpp"

#include <algorithm>
#include <cmath>

namespace seam {

Conditioner::Conditioner(const ModelLayout& layout, Conditioning conditioning)
    : shape_(layout.shape()),
      has_time_(layout.has_time),
      base_motion_(layout.base_motion),
      conditioning_(conditioning),
      axes_(layout.axes, {DriftFreeIntegral(conditioning.corner)}) {}

Conditioner::Axis Conditioner::next(std::size_t axis, std::span<const double> reading,
                                    double time_step, std::span<double> sample) const {
  const Axis& last = axes_[axis];
  Axis now = last;
  now.velocity = has_time_ ? reading[Shape::velocity(axis)] : 0.0;
  now.ground = base_motion_ ? reading[shape_.channels() + axis] : 0.0;
  now.time_step = time_step;
  if (time_step > 0.0) {
    // Only over a whole step does the ground's acceleration cancel against the relative one.
    const double mean =
        (now.velocity - last.velocity) / time_step + (last.ground + now.ground) / 2.0;
    const double slope = last.time_step > 0.0
                             ? 2.0 * (mean - last.mean_acceleration) / (time_step + last.time_step)
                             : 0.0;
    const double lag = conditioning_.smoothing;
    const double kept = lag > 0.0 ? std::exp(-time_step / lag) : 0.0;
    now.mean_acceleration = mean;
    now.acceleration = mean + slope * (time_step / 2.0 - lag) +
                       kept * (last.acceleration - mean + slope * (time_step / 2.0 + lag));
    now.base.advance(mean, time_step);
  }
  sample[Shape::displacement(axis)] =
      base_motion_ ? now.base.displacement() : reading[Shape::displacement(axis)];
  sample[Shape::velocity(axis)] = base_motion_ ? now.base.velocity() : now.velocity;
  sample[Shape::acceleration(axis)] = now.acceleration;
  return now;
}

void Conditioner::peek(std::span<const double> reading, double time_step,
                       std::span<double> sample) const {
  std::copy_n(reading.begin(), shape_.channels(), sample.begin());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) next(axis, reading, time_step, sample);
}

void Conditioner::advance(std::span<const double> reading, double time_step,
                          std::span<double> sample) {
  std::copy_n(reading.begin(), shape_.channels(), sample.begin());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    axes_[axis] = next(axis, reading, time_step, sample);
}

Vector Conditioner::play(std::span<const double> readings, double first_step, double time_step) {
  const std::size_t width = shape_.channels() + shape_.axes;
  Vector samples(readings.size() / width * shape_.channels());
  for (std::size_t row = 0; row < readings.size() / width; ++row) {
    advance(readings.subspan(row * width), row == 0 ? first_step : time_step,
            std::span(samples).subspan(row * shape_.channels()));
  }
  return samples;
}

}  // namespace seam
