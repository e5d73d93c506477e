#pragma once

#include <span>
#include <vector>

#include "surrogate/lstm/weights.hpp"

namespace seam::lstm {

/// A sequence as a network learns it, scaled.
struct Series {
  std::vector<float> samples;     ///< Row after row, after `window - 1` copies of the first.
  std::vector<float> targets;     ///< Row after row.
  std::vector<float> importance;  ///< The factor on each target's squared error.
  std::vector<bool> held_out;     ///< For each row, whether it is kept for validation.

  std::size_t rows() const { return held_out.size(); }
  /// All that the windows of `count` rows from `first` on cover.
  std::span<const float> windows(const Sizes& sizes, std::size_t first, std::size_t count) const {
    return std::span(samples).subspan(first * sizes.channels,
                                      (count + sizes.window - 1) * sizes.channels);
  }
};

}  // namespace seam::lstm
