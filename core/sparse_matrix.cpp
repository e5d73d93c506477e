#include "core/sparse_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace seam {
namespace {

using Entry = SparseMatrix::Entry;

bool comes_before(const Entry& first, const Entry& second) {
  return std::tie(first.row, first.column) < std::tie(second.row, second.column);
}

/// For each of `size` indices, its position in `chosen`, or -1.
std::vector<int> positions_in(std::span<const int> chosen, std::size_t size) {
  std::vector<int> positions(size, -1);
  for (std::size_t i = 0; i < chosen.size(); ++i) positions[chosen[i]] = static_cast<int>(i);
  return positions;
}

}  // namespace

SparseMatrix::SparseMatrix(std::size_t rows, std::size_t columns, std::vector<Entry> entries)
    : rows_(rows), columns_(columns), entries_(std::move(entries)) {
  std::stable_sort(entries_.begin(), entries_.end(), comes_before);
  std::size_t kept = 0;
  for (const Entry& entry : entries_) {
    if (kept > 0 && !comes_before(entries_[kept - 1], entry)) {
      entries_[kept - 1].value += entry.value;
    } else {
      entries_[kept++] = entry;
    }
  }
  entries_.resize(kept);
  std::erase_if(entries_, [](const Entry& entry) { return entry.value == 0.0; });
  entries_.shrink_to_fit();
}

SparseMatrix SparseMatrix::diagonal(std::span<const double> values) {
  std::vector<Entry> entries;
  entries.reserve(values.size());
  for (int i = 0; i < std::ssize(values); ++i) entries.push_back({i, i, values[i]});
  return {values.size(), values.size(), std::move(entries)};
}

bool SparseMatrix::is_symmetric() const {
  const Vector scale = diagonal();
  return std::ranges::all_of((*this + -1.0 * transposed()).entries_, [&](const Entry& gap) {
    return std::abs(gap.value) <= 1e-13 * std::sqrt(std::abs(scale[gap.row] * scale[gap.column]));
  });
}

Vector SparseMatrix::diagonal() const {
  Vector values(rows_);
  for (const Entry& entry : entries_) {
    if (entry.row == entry.column) values[entry.row] = entry.value;
  }
  return values;
}

SparseMatrix SparseMatrix::transposed() const {
  std::vector<Entry> entries = entries_;
  for (Entry& entry : entries) std::swap(entry.row, entry.column);
  return {columns_, rows_, std::move(entries)};
}

SparseMatrix SparseMatrix::block(std::span<const int> rows, std::span<const int> columns) const {
  if (is_zero()) return {rows.size(), columns.size()};
  const std::vector<int> new_row = positions_in(rows, rows_);
  const std::vector<int> new_column = positions_in(columns, columns_);
  std::vector<Entry> entries;
  for (const auto& [row, column, value] : entries_) {
    if (new_row[row] >= 0 && new_column[column] >= 0) {
      entries.push_back({new_row[row], new_column[column], value});
    }
  }
  return {rows.size(), columns.size(), std::move(entries)};
}

SparseMatrix operator+(const SparseMatrix& left, const SparseMatrix& right) {
  std::vector<Entry> entries = left.entries_;
  entries.insert(entries.end(), right.entries_.begin(), right.entries_.end());
  return {std::max(left.rows_, right.rows_), std::max(left.columns_, right.columns_),
          std::move(entries)};
}

SparseMatrix operator*(const SparseMatrix& left, const SparseMatrix& right) {
  std::vector<Entry> entries;
  for (const Entry& first : left.entries_) {
    for (auto second = std::ranges::lower_bound(right.entries_, first.column, {}, &Entry::row);
         second != right.entries_.end() && second->row == first.column; ++second) {
      entries.push_back({first.row, second->column, first.value * second->value});
    }
  }
  return {left.rows_, right.columns_, std::move(entries)};
}

SparseMatrix operator*(double factor, const SparseMatrix& matrix) {
  if (factor == 0.0) return {matrix.rows_, matrix.columns_};
  SparseMatrix scaled = matrix;
  for (Entry& entry : scaled.entries_) entry.value *= factor;
  return scaled;
}

}  // namespace seam
