#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/signals/random.hpp"
#include "surrogate/lstm/kernels.hpp"

namespace seam::lstm {

/// Stacked LSTM layers (Hochreiter and Schmidhuber 1997, with a forget gate) and a linear output.
/// proto/seam/v1/lstm.proto gives the equations.
struct Sizes {
  std::size_t channels = 1;
  std::size_t window = 1;          ///< The number of samples in one step's input.
  std::vector<std::size_t> units;  ///< Of each layer.
  std::size_t outputs = 1;
  bool linear_path = false;  ///< The output also sees the window itself.

  std::size_t layers() const { return units.size(); }
  /// The number of inputs of a layer, or at `layers()` those of the linear path.
  std::size_t inputs(std::size_t layer) const;
  /// The cell and hidden states of all layers.
  std::size_t memory() const;
};

constexpr std::size_t longest_window = 1024;
constexpr std::size_t most_layers = 8;
constexpr std::size_t most_units = 1024;

/// Returns `size`, or throws Error (input) unless it is from 1 to `most`.
std::size_t check_size(std::size_t size, std::size_t most, std::string_view name);

/// Row after row, each padded with zeros to whole vectors.
class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * padded(columns)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t stride() const { return padded(columns_); }
  float* operator[](std::size_t row) { return values_.data() + row * stride(); }
  const float* operator[](std::size_t row) const { return values_.data() + row * stride(); }
  Floats& values() { return values_; }
  const Floats& values() const { return values_; }
  bool operator==(const Matrix&) const = default;

 private:
  std::size_t rows_;
  std::size_t columns_;
  Floats values_;
};

/// The weights of a network, or the derivatives by them: a matrix for each layer, then one for the
/// output. Each has a row for each input, one for the bias, and one for each hidden unit (a layer's
/// own at the step before, or the last layer's). A layer's columns are its gates i, f, g and o.
using Weights = std::vector<Matrix>;

Weights zero_weights(const Sizes& sizes);
/// Uniform within 1/sqrt(units), as in PyTorch.
Weights random_weights(const Sizes& sizes, Random& random);

/// A matrix as the right factor of products: each panel lies in one piece, and so streams from
/// memory at full speed.
class PackedMatrix {
 public:
  void pack(const Matrix& matrix);
  /// Packs the transpose of `count` rows from `first` on.
  void pack_transposed(const Matrix& matrix, std::size_t first, std::size_t count);

  Panels<const float> panels() const { return {values_.data(), panel_width, panel_stride_}; }

 private:
  Panels<float> resize(std::size_t rows, std::size_t columns);

  Floats values_;
  std::size_t panel_stride_ = 0;
};

/// Weights, ready to run.
class Network {
 public:
  Network(Sizes sizes, const Weights& weights);

  void set(const Weights& weights);
  const Sizes& sizes() const { return sizes_; }
  Panels<const float> matrix(std::size_t layer) const { return matrices_[layer].panels(); }

 private:
  Sizes sizes_;
  std::vector<PackedMatrix> matrices_;
};

}  // namespace seam::lstm
