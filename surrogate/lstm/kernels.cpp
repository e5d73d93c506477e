#include "surrogate/lstm/kernels.hpp"

#include <algorithm>

#include "surrogate/lstm/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surrogate/lstm/kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace seam::lstm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, vector_width>;
using Values = hn::Vec<Tag>;
constexpr Tag tag;
constexpr std::size_t width = hn::MaxLanes(tag);

// A tile of sums, with a row of the right factor, must fit the registers: 32 with AVX-512, else 16.
constexpr std::size_t tile_rows = 6;
constexpr std::size_t tile_vectors = width == vector_width ? 4 : 2;
// A single row needs more sums side by side, or each waits for its own last addition.
constexpr std::size_t row_vectors = width == vector_width ? 4 : 8;

template <std::size_t Rows, std::size_t Vectors>
void multiply_tile(const Product& product, std::size_t row, std::size_t column) {
  const Strided left = product.left;
  const float* factors = left.data + row * left.row_stride;
  const float* right = product.right.at(0, column);
  float* const result = product.result.at(row, column);
  const std::size_t result_stride = product.result.row_stride;

  Values sums[Rows * Vectors];
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    const float* place = result + i / Vectors * result_stride + i % Vectors * width;
    sums[i] = product.add ? hn::LoadU(tag, place) : hn::Zero(tag);
  }
  for (std::size_t k = 0; k < product.depth; ++k) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      sums[i] = hn::MulAdd(hn::Set(tag, factors[i / Vectors * left.row_stride]),
                           hn::LoadU(tag, right + i % Vectors * width), sums[i]);
    }
    factors += left.column_stride;
    right += product.right.row_stride;
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    hn::StoreU(sums[i], tag, result + i / Vectors * result_stride + i % Vectors * width);
  }
}

template <std::size_t Vectors>
void multiply_strip(const Product& product, std::size_t column) {
  for (std::size_t row = 0; row < product.rows;) {
    const std::size_t left = product.rows - row;
    if (left >= tile_rows && left != 8) {  // Two tiles of four beat one of six and one of two.
      multiply_tile<tile_rows, Vectors>(product, row, column);
      row += tile_rows;
    } else if (left >= 4) {
      multiply_tile<4, Vectors>(product, row, column);
      row += 4;
    } else {
      multiply_tile<1, Vectors>(product, row++, column);
    }
  }
}

template <std::size_t Vectors, bool OneRow>
void multiply_columns(const Product& product, std::size_t column, std::size_t end) {
  for (; column + Vectors * width <= end; column += Vectors * width) {
    if constexpr (OneRow)
      multiply_tile<1, Vectors>(product, 0, column);
    else
      multiply_strip<Vectors>(product, column);
  }
  if constexpr (Vectors > 1) multiply_columns<Vectors - 1, OneRow>(product, column, end);
}

void multiply(const Product& product) {
  const std::size_t columns = padded(product.columns);
  const std::size_t panels = (columns + panel_width - 1) / panel_width;
  for (std::size_t i = 0; i < panels; ++i) {
    const std::size_t first = (product.backwards ? panels - 1 - i : i) * panel_width;
    const std::size_t end = std::min(first + panel_width, columns);
    if (product.rows == 1)
      multiply_columns<row_vectors, true>(product, first, end);
    else
      multiply_columns<tile_vectors, false>(product, first, end);
  }
}

HWY_INLINE Values sigmoid(Values x) {
  const Values one = hn::Set(tag, 1.0F);
  const Values bounded = hn::Clamp(x, hn::Set(tag, -20.0F), hn::Set(tag, 20.0F));
  return one / (one + hn::Exp(tag, hn::Neg(bounded)));
}

HWY_INLINE Values tanh(Values x) {
  const Values half = sigmoid(x + x);
  return half + half - hn::Set(tag, 1.0F);
}

// What fades from step to step would end in subnormal numbers, on which many processors crawl.
HWY_INLINE Values flushed(Values x) {
  return hn::IfThenZeroElse(hn::Abs(x) < hn::Set(tag, 1e-18F), x);
}

// The gates lie end to end, so the last vector of one must not spill into the next.
HWY_INLINE void store(Values values, float* place, std::size_t room) {
  if (room >= width) {
    hn::StoreU(values, tag, place);
  } else {
    hn::BlendedStore(values, hn::FirstN(tag, room), tag, place);
  }
}

void advance_cells(const Cells& cells, float* hidden, std::size_t hidden_stride) {
  const std::size_t units = cells.units;
  for (std::size_t lane = 0; lane < cells.lanes; ++lane) {
    for (std::size_t unit = 0; unit < units; unit += width) {
      float* const gates = cells.gates + lane * padded(4 * units) + unit;
      const std::size_t state = lane * padded(units) + unit;
      const std::size_t room = units - unit;
      const Values input = sigmoid(hn::LoadU(tag, gates));
      const Values forget = sigmoid(hn::LoadU(tag, gates + units));
      const Values candidate = tanh(hn::LoadU(tag, gates + 2 * units));
      const Values output = sigmoid(hn::LoadU(tag, gates + 3 * units));
      const Values cell = forget * hn::LoadU(tag, cells.cell_before + state) + input * candidate;
      store(input, gates, room);
      store(forget, gates + units, room);
      store(candidate, gates + 2 * units, room);
      store(output, gates + 3 * units, room);
      store(flushed(cell), cells.cell + state, room);
    }
  }
  // A loop of its own keeps the chains of dependent instructions short enough to overlap.
  for (std::size_t lane = 0; lane < cells.lanes; ++lane) {
    for (std::size_t unit = 0; unit < units; unit += width) {
      const Values output =
          hn::LoadU(tag, cells.gates + lane * padded(4 * units) + 3 * units + unit);
      const Values cell = hn::LoadU(tag, cells.cell + lane * padded(units) + unit);
      store(output * tanh(cell), hidden + lane * hidden_stride + unit, units - unit);
    }
  }
}

void differentiate_cells(const Cells& cells, const float* by_hidden, float* by_cell) {
  const std::size_t units = cells.units;
  const Values one = hn::Set(tag, 1.0F);
  for (std::size_t lane = 0; lane < cells.lanes; ++lane) {
    for (std::size_t unit = 0; unit < units; unit += width) {
      float* const gates = cells.gates + lane * padded(4 * units) + unit;
      const std::size_t state = lane * padded(units) + unit;
      const std::size_t room = units - unit;
      const Values input = hn::LoadU(tag, gates);
      const Values forget = hn::LoadU(tag, gates + units);
      const Values candidate = hn::LoadU(tag, gates + 2 * units);
      const Values output = hn::LoadU(tag, gates + 3 * units);
      const Values before = hn::LoadU(tag, cells.cell_before + state);
      const Values squashed = tanh(hn::LoadU(tag, cells.cell + state));
      const Values by_squashed = flushed(hn::LoadU(tag, by_hidden + state)) * output;
      const Values by_this_cell =
          flushed(hn::LoadU(tag, by_cell + state) + by_squashed * (one - squashed * squashed));
      store(by_this_cell * candidate * input * (one - input), gates, room);
      store(by_this_cell * before * forget * (one - forget), gates + units, room);
      store(by_this_cell * input * (one - candidate * candidate), gates + 2 * units, room);
      store(by_squashed * squashed * (one - output), gates + 3 * units, room);
      store(by_this_cell * forget, by_cell + state, room);
    }
  }
}

}  // namespace
}  // namespace seam::lstm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace seam::lstm {

HWY_EXPORT(multiply);
HWY_EXPORT(advance_cells);
HWY_EXPORT(differentiate_cells);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void advance_cells(const Cells& cells, float* hidden, std::size_t hidden_stride) {
  HWY_DYNAMIC_DISPATCH(advance_cells)(cells, hidden, hidden_stride);
}

void differentiate_cells(const Cells& cells, const float* by_hidden, float* by_cell) {
  HWY_DYNAMIC_DISPATCH(differentiate_cells)(cells, by_hidden, by_cell);
}

}  // namespace seam::lstm
#endif
