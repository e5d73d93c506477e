#pragma once

#include <fmt/core.h>

#include "core/files/field.hpp"
#include "core/sparse_matrix.hpp"

namespace seam {

/// Reads a list of rows; a lone row or number needs no brackets. `dimension_of(row, column)` gives
/// each entry's unit, and `meaning` tells the user what the rows and columns stand for.
template <typename DimensionOf>
SparseMatrix read_matrix(const Field& field, std::size_t rows, std::size_t columns,
                         std::string_view meaning, DimensionOf dimension_of) {
  std::vector<Field> lines = field.items();
  if (rows == 1 && !lines.empty() && !lines[0].is_list()) lines = {field};
  const std::string expected = fmt::format("{} row(s) of {} number(s): {}", rows, columns, meaning);
  if (lines.size() != rows) field.reject(expected);
  std::vector<SparseMatrix::Entry> entries;
  for (int row = 0; row < std::ssize(lines); ++row) {
    const std::vector<Field> cells = lines[row].items();
    if (cells.size() != columns) field.reject(expected);
    for (int column = 0; column < std::ssize(cells); ++column) {
      entries.push_back({row, column, cells[column].number(dimension_of(row, column))});
    }
  }
  return {rows, columns, std::move(entries)};
}

}  // namespace seam
