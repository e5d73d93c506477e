#include "surrogate/lstm/window_filter.hpp"

#include <algorithm>
#include <cmath>

namespace seam::lstm {
namespace {

constexpr std::size_t tile = WindowFilter::tile;
constexpr std::size_t points = WindowFilter::points;
/// Close to 0 and to 1, which keeps rounding errors small.
constexpr std::array<float, points> places = {0.0F, 1.0F, -1.0F, 0.5F, -0.5F, 2.0F, -2.0F};

using Table = std::array<std::array<float, points>, points>;

/// [n][point]: the n-th power of each point.
constexpr Table powers = [] {
  Table table{};
  table[0].fill(1.0F);
  for (std::size_t n = 1; n < points; ++n) {
    for (std::size_t point = 0; point < points; ++point)
      table[n][point] = table[n - 1][point] * places[point];
  }
  return table;
}();

/// [point][n]: the coefficients of the polynomial that is 1 at one point and 0 at the others.
constexpr Table lagrange = [] {
  Table table{};
  for (std::size_t point = 0; point < points; ++point) {
    table[point][0] = 1.0F;
    for (const float root : places) {
      if (root == places[point]) continue;
      for (std::size_t n = points; n-- > 0;) {
        const float lower = n > 0 ? table[point][n - 1] : 0.0F;
        table[point][n] = (lower - root * table[point][n]) / (places[point] - root);
      }
    }
  }
  return table;
}();

constexpr std::size_t tiles_in(std::size_t count) { return (count + tile - 1) / tile; }

}  // namespace

WindowFilter::WindowFilter(const Sizes& sizes, const Matrix& first_layer)
    : channels_(sizes.channels), window_(sizes.window) {
  for (std::size_t point = 0; point < points; ++point) {
    Matrix evaluated(tiles_in(window_) * channels_, first_layer.columns());
    for (std::size_t row = 0; row < window_ * channels_; ++row) {
      const std::size_t sample = row / channels_;
      float* const sums = evaluated[sample / tile * channels_ + row % channels_];
      for (std::size_t column = 0; column < first_layer.columns(); ++column) {
        sums[column] += powers[sample % tile][point] * first_layer[row][column];
      }
    }
    weights_[point].pack(evaluated);
  }
}

void WindowFilter::apply(std::span<const float> samples, Matrix& sums) const {
  const std::size_t step_tiles = tiles_in(samples.size() / channels_ + 1 - window_);
  const std::size_t depth = tiles_in(window_) * channels_;
  Matrix evaluated(points, (step_tiles - 1) * channels_ + depth);
  for (std::size_t column = 0; column < evaluated.columns(); ++column) {
    const std::size_t first = column / channels_ * tile * channels_ + column % channels_;
    for (std::size_t n = 0; n < points && first + n * channels_ < samples.size(); ++n) {
      for (std::size_t point = 0; point < points; ++point) {
        evaluated[point][column] += lagrange[point][n] * samples[first + n * channels_];
      }
    }
  }
  Matrix products(step_tiles * points, panel_width);
  for (std::size_t column = 0; column < sums.columns(); column += panel_width) {
    const std::size_t columns = std::min(panel_width, sums.columns() - column);
    for (std::size_t point = 0; point < points; ++point) {
      multiply({.left = {evaluated[point], channels_},
                .right = weights_[point].panels().from(0, column),
                .result = {products[point], points * panel_width},
                .rows = step_tiles,
                .depth = depth,
                .columns = columns});
    }
    for (std::size_t index = 0; index < step_tiles; ++index) {
      multiply({.left = {powers[0].data(), points},
                .right = {products[index * points], panel_width},
                .result = {sums[index * tile] + column, sums.stride()},
                .rows = tile,
                .depth = points,
                .columns = columns});
    }
  }
}

}  // namespace seam::lstm
