#pragma once

#include <span>

#include "surrogate/lstm/weights.hpp"

namespace seam::lstm {

/// A network unrolled in time: all that it computes over a run of steps, for several sequences
/// (*lanes*) at once. Each matrix here has a row for each step and lane, at `step * lanes + lane`.
///
/// Load every lane, call `forward`, then read the outputs and the memory.
class Unrolled {
 public:
  Unrolled(Sizes sizes, std::size_t lanes, std::size_t most_steps);

  /// `samples` holds the `window - 1` samples before the first step, then one for each step.
  /// `memory` holds each layer's hidden and cell states.
  void load(std::size_t lane, std::span<const float> samples, std::span<const float> memory);

  /// `first_gates` may already hold the sums over its first `weighed_inputs` inputs.
  void forward(const Network& network, std::size_t steps, std::size_t weighed_inputs = 0);

  const float* outputs(std::size_t step, std::size_t lane) const {
    return layers_.back().sums[step * lanes_ + lane];
  }
  /// Writes the memory as it is after `steps` steps.
  void save(std::size_t lane, std::size_t steps, std::span<float> memory) const;

  Matrix& first_gates() { return layers_.front().sums; }

 private:
  friend class Backpropagation;

  /// A layer, or the output.
  struct Layer {
    Matrix factors;  ///< What the rows of its weights multiply: inputs, 1, hidden states.
    Matrix sums;     ///< The gates, or the outputs.
    Matrix cells;    ///< Before each step.
  };

  Cells cells(std::size_t layer, std::size_t step);
  void recur(const Network& network, std::size_t layer, std::size_t steps);
  void hand_on(std::size_t layer, std::size_t steps);

  Sizes sizes_;
  std::size_t lanes_;
  std::vector<Layer> layers_;
};

}  // namespace seam::lstm
