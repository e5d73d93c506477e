#pragma once

#include <memory>

#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam {

namespace v1 {
class Lstm;
}

/// Trains an LSTM on sequences that all have the same step, and shows its progress. The work has a
/// bound, and the same seed gives the same weights. If `interrupted()`, returns the best so far.
std::unique_ptr<SampledPredictor> train_lstm(const TrainingSet& set,
                                             const TrainingOptions& options);

/// Throws Error (input) if a size does not fit `shape` or the others, or a number is not finite.
std::unique_ptr<SampledPredictor> load_lstm(const v1::Lstm& file, const Shape& shape);

}  // namespace seam
