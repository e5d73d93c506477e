#pragma once

#include "surrogate/training_set.hpp"

namespace seam {

/// The longest step, a simple multiple of the finest in the set, across which straight lines follow
/// the outputs to 0.3% of their spread, noise aside. 0 for data without time.
double bandwidth_step(const TrainingSet& set);

/// The outputs' mean circular frequency: the RMS of their change over `step`, per second, divided
/// by their spread.
double mean_frequency(const TrainingSet& set, double step);

struct Extent {
  double least = 0.0;
  double greatest = 0.0;

  double half_width() const { return (greatest - least) / 2.0; }
};

Extent channel_extent(const TrainingSet& set, std::size_t channel);
Extent output_extent(const TrainingSet& set, std::size_t output);

}  // namespace seam
