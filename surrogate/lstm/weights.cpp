#include "surrogate/lstm/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace seam::lstm {

std::size_t Sizes::inputs(std::size_t layer) const {
  if (layer == layers()) return linear_path ? window * channels : 0;
  return layer == 0 ? window * channels : units[layer - 1];
}

std::size_t Sizes::memory() const { return 2 * std::reduce(units.begin(), units.end()); }

std::size_t check_size(std::size_t size, std::size_t most, std::string_view name) {
  if (size < 1 || size > most) {
    throw Error(ErrorKind::input, "the LSTM's {} is {}; expected 1 to {}.", name, size, most);
  }
  return size;
}

Weights zero_weights(const Sizes& sizes) {
  Weights weights;
  for (std::size_t layer = 0; layer < sizes.layers(); ++layer) {
    weights.emplace_back(sizes.inputs(layer) + 1 + sizes.units[layer], 4 * sizes.units[layer]);
  }
  weights.emplace_back(sizes.inputs(sizes.layers()) + 1 + sizes.units.back(), sizes.outputs);
  return weights;
}

Weights random_weights(const Sizes& sizes, Random& random) {
  Weights weights = zero_weights(sizes);
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    const std::size_t units = sizes.units[std::min(layer, sizes.layers() - 1)];
    const double bound = 1.0 / std::sqrt(static_cast<double>(units));
    Matrix& matrix = weights[layer];
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      std::generate_n(matrix[row], matrix.columns(),
                      [&] { return static_cast<float>(random.uniform(-bound, bound)); });
    }
  }
  return weights;
}

Panels<float> PackedMatrix::resize(std::size_t rows, std::size_t columns) {
  panel_stride_ = rows * panel_width;
  values_.resize((columns + panel_width - 1) / panel_width * panel_stride_);
  return {values_.data(), panel_width, panel_stride_};
}

void PackedMatrix::pack(const Matrix& matrix) {
  const Panels<float> packed = resize(matrix.rows(), matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t column = 0; column < matrix.columns(); column += vector_width) {
      std::copy_n(matrix[row] + column, vector_width, packed.at(row, column));
    }
  }
}

void PackedMatrix::pack_transposed(const Matrix& matrix, std::size_t first, std::size_t count) {
  const Panels<float> packed = resize(matrix.columns(), count);
  for (std::size_t column = 0; column < matrix.columns(); ++column) {
    for (std::size_t row = 0; row < count; ++row) {
      *packed.at(column, row) = matrix[first + row][column];
    }
  }
}

Network::Network(Sizes sizes, const Weights& weights)
    : sizes_(std::move(sizes)), matrices_(weights.size()) {
  set(weights);
}

void Network::set(const Weights& weights) {
  for (std::size_t layer = 0; layer < weights.size(); ++layer)
    matrices_[layer].pack(weights[layer]);
}

}  // namespace seam::lstm
