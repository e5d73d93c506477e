#include "surrogate/lstm/unrolled.hpp"

#include <algorithm>

namespace seam::lstm {

Unrolled::Unrolled(Sizes sizes, std::size_t lanes, std::size_t most_steps)
    : sizes_(std::move(sizes)), lanes_(lanes) {
  const std::size_t rows = (most_steps + 1) * lanes;
  for (std::size_t layer = 0; layer <= sizes_.layers(); ++layer) {
    const bool output = layer == sizes_.layers();
    const std::size_t units = output ? sizes_.units.back() : sizes_.units[layer];
    layers_.push_back({.factors = Matrix(rows, sizes_.inputs(layer) + 1 + units),
                       .sums = Matrix(rows, output ? sizes_.outputs : 4 * units),
                       .cells = Matrix(rows, output ? 0 : units)});
    for (std::size_t row = 0; row < rows; ++row) {
      layers_.back().factors[row][sizes_.inputs(layer)] = 1.0F;
    }
  }
}

void Unrolled::load(std::size_t lane, std::span<const float> samples,
                    std::span<const float> memory) {
  const std::size_t steps = samples.size() / sizes_.channels + 1 - sizes_.window;
  for (const std::size_t layer : {std::size_t{0}, sizes_.layers()}) {
    const std::size_t inputs = sizes_.inputs(layer);
    for (std::size_t step = 0; step < steps; ++step) {
      std::copy_n(&samples[step * sizes_.channels], inputs,
                  layers_[layer].factors[step * lanes_ + lane]);
    }
  }
  const float* from = memory.data();
  for (std::size_t layer = 0; layer < sizes_.layers(); ++layer) {
    const std::size_t units = sizes_.units[layer];
    std::copy_n(from, units, layers_[layer].factors[lane] + sizes_.inputs(layer) + 1);
    std::copy_n(from + units, units, layers_[layer].cells[lane]);
    from += 2 * units;
  }
}

void Unrolled::save(std::size_t lane, std::size_t steps, std::span<float> memory) const {
  const std::size_t row = steps * lanes_ + lane;
  float* to = memory.data();
  for (std::size_t layer = 0; layer < sizes_.layers(); ++layer) {
    const std::size_t units = sizes_.units[layer];
    to = std::copy_n(layers_[layer].factors[row] + sizes_.inputs(layer) + 1, units, to);
    to = std::copy_n(layers_[layer].cells[row], units, to);
  }
}

void Unrolled::forward(const Network& network, std::size_t steps, std::size_t weighed_inputs) {
  for (std::size_t layer = 0; layer <= sizes_.layers(); ++layer) {
    Layer& here = layers_[layer];
    const bool output = layer == sizes_.layers();
    const std::size_t first = layer == 0 ? weighed_inputs : 0;
    // All that does not wait for the step before is one large product.
    multiply({.left = {here.factors[0] + first, here.factors.stride()},
              .right = network.matrix(layer).from(first),
              .result = {here.sums[0], here.sums.stride()},
              .rows = steps * lanes_,
              .depth = (output ? here.factors.columns() : sizes_.inputs(layer) + 1) - first,
              .columns = here.sums.columns(),
              .add = first > 0});
    if (output) break;
    recur(network, layer, steps);
    hand_on(layer, steps);
  }
}

Cells Unrolled::cells(std::size_t layer, std::size_t step) {
  Layer& here = layers_[layer];
  return {.lanes = lanes_,
          .units = sizes_.units[layer],
          .gates = here.sums[step * lanes_],
          .cell_before = here.cells[step * lanes_],
          .cell = here.cells[(step + 1) * lanes_]};
}

void Unrolled::recur(const Network& network, std::size_t layer, std::size_t steps) {
  Layer& here = layers_[layer];
  const std::size_t hidden = sizes_.inputs(layer) + 1;
  for (std::size_t step = 0; step < steps; ++step) {
    multiply({.left = {here.factors[step * lanes_] + hidden, here.factors.stride()},
              .right = network.matrix(layer).from(hidden),
              .result = {here.sums[step * lanes_], here.sums.stride()},
              .rows = lanes_,
              .depth = sizes_.units[layer],
              .columns = here.sums.columns(),
              .add = true,
              .backwards = step % 2 == 1});
    advance_cells(cells(layer, step), here.factors[(step + 1) * lanes_] + hidden,
                  here.factors.stride());
  }
}

void Unrolled::hand_on(std::size_t layer, std::size_t steps) {
  const std::size_t from = sizes_.inputs(layer) + 1;
  const std::size_t to = layer + 1 == sizes_.layers() ? sizes_.inputs(layer + 1) + 1 : 0;
  for (std::size_t row = 0; row < steps * lanes_; ++row) {
    std::copy_n(layers_[layer].factors[row + lanes_] + from, sizes_.units[layer],
                layers_[layer + 1].factors[row] + to);
  }
}

}  // namespace seam::lstm
