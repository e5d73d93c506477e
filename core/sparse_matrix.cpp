#include "core/sparse_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace seam {
namespace {

using Entry = SparseMatrix::Entry;

bool comes_before(const Entry& first, const Entry& second) {
  return std::tie(first.row, first.column) < std::tie(second.row, second.column);
}

/// A stable sort by row or by column, in time that grows with the entries and `size`.
void sort_by(int Entry::*index, std::size_t size, const std::vector<Entry>& from,
             std::vector<Entry>& to) {
  std::vector<std::size_t> next(size + 1);
  for (const Entry& entry : from) ++next[entry.*index + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const Entry& entry : from) to[next[entry.*index]++] = entry;
}

void sort_entries(std::size_t rows, std::size_t columns, std::vector<Entry>& entries) {
  if (std::is_sorted(entries.begin(), entries.end(), comes_before)) return;
  if (8 * entries.size() < rows + columns) {
    std::stable_sort(entries.begin(), entries.end(), comes_before);
    return;
  }
  std::vector<Entry> by_column(entries.size());
  sort_by(&Entry::column, columns, entries, by_column);
  sort_by(&Entry::row, rows, by_column, entries);
}

/// For each of `size` indices, its position in `chosen`, or -1.
std::vector<int> positions_in(std::span<const int> chosen, std::size_t size) {
  std::vector<int> positions(size, -1);
  for (std::size_t i = 0; i < chosen.size(); ++i) positions[chosen[i]] = static_cast<int>(i);
  return positions;
}

}  // namespace

SparseMatrix::SparseMatrix(std::size_t rows, std::size_t columns, std::vector<Entry> entries)
    : rows_(rows), columns_(columns) {
  sort_entries(rows, columns, entries);
  std::size_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept > 0 && !comes_before(entries[kept - 1], entry)) {
      entries[kept - 1].value += entry.value;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
  std::erase_if(entries, [](const Entry& entry) { return entry.value == 0.0; });
  entries.shrink_to_fit();
  if (!entries.empty()) stored_ = std::make_shared<const std::vector<Entry>>(std::move(entries));
}

SparseMatrix SparseMatrix::diagonal(std::span<const double> values) {
  std::vector<Entry> entries;
  entries.reserve(values.size());
  for (int i = 0; i < std::ssize(values); ++i) entries.push_back({i, i, values[i]});
  return {values.size(), values.size(), std::move(entries)};
}

SparseMatrix SparseMatrix::selection(std::span<const int> indices, std::size_t size) {
  std::vector<Entry> entries;
  entries.reserve(indices.size());
  for (int i = 0; i < std::ssize(indices); ++i) entries.push_back({i, indices[i], 1.0});
  return {indices.size(), size, std::move(entries)};
}

bool SparseMatrix::is_symmetric() const {
  const Vector scale = diagonal();
  const std::vector<Entry>& all = entries();
  return std::ranges::all_of(all, [&](const Entry& entry) {
    const Entry place{entry.column, entry.row, 0.0};
    const auto mirror = std::ranges::lower_bound(all, place, comes_before);
    const bool exists = mirror != all.end() && !comes_before(place, *mirror);
    return std::abs(entry.value - (exists ? mirror->value : 0.0)) <=
           1e-13 * std::sqrt(std::abs(scale[entry.row] * scale[entry.column]));
  });
}

Vector SparseMatrix::diagonal() const {
  Vector values(rows_);
  for (const Entry& entry : this->entries()) {
    if (entry.row == entry.column) values[entry.row] = entry.value;
  }
  return values;
}

SparseMatrix SparseMatrix::transposed() const {
  std::vector<Entry> entries = this->entries();
  for (Entry& entry : entries) std::swap(entry.row, entry.column);
  return {columns_, rows_, std::move(entries)};
}

SparseMatrix SparseMatrix::block(std::span<const int> rows, std::span<const int> columns) const {
  if (is_zero()) return {rows.size(), columns.size()};
  const std::vector<int> new_row = positions_in(rows, rows_);
  const std::vector<int> new_column = positions_in(columns, columns_);
  std::vector<Entry> entries;
  for (const auto& [row, column, value] : this->entries()) {
    if (new_row[row] >= 0 && new_column[column] >= 0) {
      entries.push_back({new_row[row], new_column[column], value});
    }
  }
  return {rows.size(), columns.size(), std::move(entries)};
}

SparseMatrix operator+(const SparseMatrix& left, const SparseMatrix& right) {
  if (right.is_zero() && right.rows_ <= left.rows_ && right.columns_ <= left.columns_) return left;
  std::vector<Entry> entries(left.entries().size() + right.entries().size());
  std::ranges::merge(left.entries(), right.entries(), entries.begin(), comes_before);
  return {std::max(left.rows_, right.rows_), std::max(left.columns_, right.columns_),
          std::move(entries)};
}

SparseMatrix operator*(const SparseMatrix& left, const SparseMatrix& right) {
  std::vector<Entry> entries;
  for (const Entry& first : left.entries()) {
    for (auto second = std::ranges::lower_bound(right.entries(), first.column, {}, &Entry::row);
         second != right.entries().end() && second->row == first.column; ++second) {
      entries.push_back({first.row, second->column, first.value * second->value});
    }
  }
  return {left.rows_, right.columns_, std::move(entries)};
}

SparseMatrix operator*(double factor, const SparseMatrix& matrix) {
  if (factor == 0.0) return {matrix.rows_, matrix.columns_};
  if (factor == 1.0) return matrix;
  std::vector<Entry> entries = matrix.entries();
  for (Entry& entry : entries) entry.value *= factor;
  return {matrix.rows_, matrix.columns_, std::move(entries)};
}

}  // namespace seam
