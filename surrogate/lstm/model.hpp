#pragma once

#include <memory>

#include "surrogate/lstm/weights.hpp"
#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam::lstm {

/// Between SI units and the small numbers that a network works with; see lstm.proto.
struct Scaling {
  Vector channel_offset;
  Vector channel_gain;
  Vector output_scale;

  /// Appends rows of `samples`, scaled, to `scaled`.
  void apply(std::span<const double> samples, std::vector<float>& scaled) const;
};

/// All that the model file holds of an LSTM.
struct Model {
  Sizes sizes;
  Scaling scaling;
  Weights weights;
};

std::unique_ptr<SampledPredictor> make_predictor(Model model);

}  // namespace seam::lstm
