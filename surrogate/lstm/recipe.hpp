#pragma once

#include "surrogate/lstm/training.hpp"
#include "surrogate/training_set.hpp"

namespace seam::lstm {

/// What to train, and how.
struct Recipe {
  Sizes sizes;
  Schedule schedule;
  /// The RMS of the scaled channels. A small one starts the network nearly linear, and leaves it
  /// room for peaks.
  double gain = 0.3;
  /// Leaves out the displacement of a specimen's base, which it cannot feel.
  bool ignores_base_displacement = false;
  /// Starts most cells of the first layer as oscillators. Descent alone does not find a resonance
  /// so narrow that the error hardly falls on the way to it.
  bool starts_ringing = false;
  /// Where the targets' mean square is below this share of its usual size, errors gain no more
  /// weight: there a laboratory's noise is all that is left.
  float weakest_level = 1.0F;
};

/// Throws Error (input) if the options ask for sizes out of range.
Recipe choose_recipe(const TrainingSet& set, const TrainingOptions& options);

}  // namespace seam::lstm
