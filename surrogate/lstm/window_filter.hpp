#pragma once

#include <array>
#include <span>

#include "surrogate/lstm/weights.hpp"

namespace seam::lstm {

/// The first layer's sums over a window, for many steps at once.
///
/// Along a history they are a convolution. Four steps of four samples each take 16 products as they
/// stand, but only 7 between polynomials that are evaluated at 7 points: Winograd's (1980) minimal
/// filtering, as Lavin and Gray (2016) apply it to networks.
class WindowFilter {
 public:
  static constexpr std::size_t tile = 4;
  static constexpr std::size_t points = 2 * tile - 1;

  WindowFilter(const Sizes& sizes, const Matrix& first_layer);

  /// `samples` holds the `window - 1` before the first step, then one for each step. `sums` gets a
  /// row for each step, and needs room for a whole number of tiles.
  void apply(std::span<const float> samples, Matrix& sums) const;

 private:
  std::size_t channels_;
  std::size_t window_;
  std::array<PackedMatrix, points> weights_;  ///< A row for each tile of the window and channel.
};

}  // namespace seam::lstm
