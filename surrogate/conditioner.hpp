#pragma once

#include "core/signals/drift_free.hpp"
#include "surrogate/recording.hpp"

namespace seam {

struct Conditioning {
  double smoothing = 0.0;  ///< The time constant of the lag on the acceleration; may be 0.
  double corner = 0.0;     ///< The circular frequency below which base motion is left out.
};

/// Turns readings into samples, by causal filters that do not depend on the time step. Training and
/// serving both go through it. Time steps are as for a Predictor.
///
/// The acceleration comes from the change in velocity, plus the ground's, and never from the
/// commanded one, which a non-iterating integrator only extrapolates. Base motion is that
/// acceleration's DriftFreeIntegral.
class Conditioner {
 public:
  Conditioner(const ModelLayout& layout, Conditioning conditioning);

  /// The sample if `reading` came next.
  void peek(std::span<const double> reading, double time_step, std::span<double> sample) const;
  void advance(std::span<const double> reading, double time_step, std::span<double> sample);
  /// Advances through rows of readings. The first is `first_step` after the last `advance`.
  Vector play(std::span<const double> readings, double first_step, double time_step);

 private:
  struct Axis {
    DriftFreeIntegral base;
    double velocity = 0.0;
    double ground = 0.0;
    double time_step = 0.0;
    double mean_acceleration = 0.0;  // Over the last step.
    double acceleration = 0.0;
  };

  Axis next(std::size_t axis, std::span<const double> reading, double time_step,
            std::span<double> sample) const;

  Shape shape_;
  bool has_time_;
  bool base_motion_;
  Conditioning conditioning_;
  std::vector<Axis> axes_;
};

}  // namespace seam
