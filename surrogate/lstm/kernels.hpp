#pragma once

// The vector code of the LSTM. It is compiled for several instruction sets, and runs in the best
// one that the processor has.

#include <cstddef>

#include "surrogate/aligned.hpp"

namespace seam::lstm {

/// The kernels read and write rows in whole vectors of up to this many values.
constexpr std::size_t vector_width = 16;
constexpr std::size_t padded(std::size_t count) {
  return (count + vector_width - 1) / vector_width * vector_width;
}

using Floats = AlignedVector<float>;

/// A matrix with any strides, so that it can be a transpose, or the overlapping windows of a
/// signal.
struct Strided {
  const float* data;
  std::size_t row_stride;
  std::size_t column_stride = 1;
};

constexpr std::size_t panel_width = 4 * vector_width;

/// A matrix cut into panels of `panel_width` columns. With the default `panel_stride` it is an
/// ordinary matrix, row after row.
template <typename Value>
struct Panels {
  Value* data;
  std::size_t row_stride;
  std::size_t panel_stride = panel_width;

  Value* at(std::size_t row, std::size_t column) const {
    return data + row * row_stride + column / panel_width * panel_stride + column % panel_width;
  }
  /// The part from `row` and `column` on. `column` is the first of a panel.
  Panels from(std::size_t row, std::size_t column = 0) const {
    return {at(row, column), row_stride, panel_stride};
  }
};

/// result (rows x columns) = left (rows x depth) times right (depth x columns).
struct Product {
  Strided left;
  Panels<const float> right;
  Panels<float> result;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;  ///< Taken as `padded(columns)`.
  bool add = false;     ///< Adds to the result, in place of replacing it.
  /// Takes the last panel first. Alternating this finds in the cache what was read last.
  bool backwards = false;
};

void multiply(const Product& product);

/// One step of one layer's cells, for `lanes` sequences at once.
struct Cells {
  std::size_t lanes;
  std::size_t units;
  /// Rows of `padded(4 * units)`: i, f, g and o. One more vector must be readable after the last.
  float* gates;
  const float* cell_before;  ///< Rows of `padded(units)`.
  float* cell;               ///< Likewise.
};

/// Turns the gates' sums into their activations, and writes `cell` and rows of `hidden`.
void advance_cells(const Cells& cells, float* hidden, std::size_t hidden_stride);

/// The reverse. Given the loss's derivatives by this step's hidden and cell states, in rows of
/// `padded(units)`, turns the activations into the derivatives by the gates' sums, and `by_cell`
/// into the derivative by the cell state before.
void differentiate_cells(const Cells& cells, const float* by_hidden, float* by_cell);

}  // namespace seam::lstm
