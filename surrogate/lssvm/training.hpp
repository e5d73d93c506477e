#pragma once

#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam::lssvm {

struct Predictors {
  std::unique_ptr<Predictor> validated;  ///< Fitted without the held-out rows.
  std::unique_ptr<Predictor> complete;   ///< The same settings, fitted to all rows.
};

/// Trains a least-squares support vector machine for each output. The sequences may have different
/// steps; `bandwidth_step` is the longest that resolves their outputs. When the user interrupts, it
/// returns the best so far.
Predictors train(const TrainingSet& set, double bandwidth_step, const TrainingOptions& options);

}  // namespace seam::lssvm
