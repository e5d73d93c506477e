#include "surrogate/lstm/backpropagation.hpp"

#include <algorithm>

namespace seam::lstm {

Backpropagation::Backpropagation(const Sizes& sizes, std::size_t lanes, std::size_t steps)
    : lanes_(lanes),
      steps_(steps),
      by_outputs_(steps * lanes, sizes.outputs),
      gradient_(zero_weights(sizes)) {
  for (const std::size_t units : sizes.units) by_hidden_.emplace_back(steps * lanes, units);
}

const Weights& Backpropagation::differentiate(Unrolled& pass, const Weights& weights) {
  const Sizes& sizes = pass.sizes_;
  for (std::size_t layer = sizes.layers() + 1; layer-- > 0;) {
    const bool output = layer == sizes.layers();
    if (!output) through_time(pass, layer, weights[layer]);
    const Matrix& by_sums = output ? by_outputs_ : pass.layers_[layer].sums;
    sum_gradient(pass.layers_[layer].factors, by_sums, gradient_[layer]);
    if (layer == 0) break;
    transposed_.pack_transposed(weights[layer], output ? sizes.inputs(layer) + 1 : 0,
                                sizes.units[layer - 1]);
    hand_back(by_sums, 0, steps_ * lanes_, by_hidden_[layer - 1], 0, /*add=*/false);
  }
  return gradient_;
}

void Backpropagation::hand_back(const Matrix& by_sums, std::size_t row, std::size_t rows,
                                Matrix& by_hidden, std::size_t to_row, bool add) const {
  multiply({.left = {by_sums[row], by_sums.stride()},
            .right = transposed_.panels(),
            .result = {by_hidden[to_row], by_hidden.stride()},
            .rows = rows,
            .depth = by_sums.columns(),
            .columns = by_hidden.columns(),
            .add = add});
}

void Backpropagation::through_time(Unrolled& pass, std::size_t layer, const Matrix& weights) {
  const std::size_t units = pass.sizes_.units[layer];
  transposed_.pack_transposed(weights, weights.rows() - units, units);
  Matrix by_cell(lanes_, units);
  for (std::size_t step = steps_; step-- > 0;) {
    differentiate_cells(pass.cells(layer, step), by_hidden_[layer][step * lanes_], by_cell[0]);
    if (step == 0) break;
    hand_back(pass.layers_[layer].sums, step * lanes_, lanes_, by_hidden_[layer],
              (step - 1) * lanes_, /*add=*/true);
  }
}

void Backpropagation::sum_gradient(const Matrix& factors, const Matrix& by_sums,
                                   Matrix& gradient) const {
  constexpr std::size_t block = 64;  // Rows whose panel stays in the first-level cache.
  const std::size_t rows = steps_ * lanes_;
  for (std::size_t row = 0; row < rows; row += block) {
    multiply({.left = {factors[row], 1, factors.stride()},
              .right = {by_sums[row], by_sums.stride()},
              .result = {gradient[0], gradient.stride()},
              .rows = gradient.rows(),
              .depth = std::min(block, rows - row),
              .columns = gradient.columns(),
              .add = row > 0});
  }
}

}  // namespace seam::lstm
