#pragma once

#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam {

/// When a SampledPredictor takes its samples.
struct Pace {
  double step = 0.0;  ///< The time between them; 0 for data without time.
  /// Where no time passes, the displacement of each axis between them; 0 leaves an axis out.
  Vector travel;

  /// How many of its steps lie between two samples that are `time_step` apart.
  double steps_between(std::span<const double> from, std::span<const double> to,
                       double time_step) const;
};

/// The set at that pace, by linear interpolation. Throws Error (input) if it would be huge.
TrainingSet resampled(const TrainingSet& set, const Pace& pace);

/// Feeds `sampled` at its own pace, whatever the caller's. Between two of its steps, it carries the
/// motion straight on to the next and interpolates the outputs back, so the answer has no delay.
std::unique_ptr<Predictor> at_any_step(std::unique_ptr<SampledPredictor> sampled,
                                       const Shape& shape, Pace pace);

}  // namespace seam
