#pragma once

#include <memory>
#include <span>
#include <vector>

namespace seam {

using Vector = std::vector<double>;

/// A sparse matrix, stored by rows. It keeps Eigen out of headers, and its products neither
/// allocate nor cost more than a few nanoseconds at the small sizes of most hybrid tests. It never
/// changes, so copies share their entries.
class SparseMatrix {
 public:
  struct Entry {
    int row;
    int column;
    double value;
  };

  SparseMatrix() = default;
  /// Entries at the same place are summed, in the order given; zeros are dropped. All must lie
  /// within the matrix.
  SparseMatrix(std::size_t rows, std::size_t columns, std::vector<Entry> entries = {});
  static SparseMatrix diagonal(std::span<const double> values);
  /// Picks the values at `indices`, in that order, out of a vector of `size`.
  static SparseMatrix selection(std::span<const int> indices, std::size_t size);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// The entries other than zero, by row and then by column.
  const std::vector<Entry>& entries() const { return stored_ ? *stored_ : no_entries; }
  bool is_zero() const { return !stored_; }
  /// To within rounding.
  bool is_symmetric() const;
  Vector diagonal() const;
  SparseMatrix transposed() const;
  /// The rows and columns with the given indices, in that order.
  SparseMatrix block(std::span<const int> rows, std::span<const int> columns) const;

  /// result += factor * this * x
  void add_product(std::span<const double> x, std::span<double> result, double factor = 1.0) const {
    if (!stored_) return;
    for (const Entry *entry = stored_->data(), *end = entry + stored_->size(); entry != end;) {
      const int row = entry->row;
      double sum = 0.0;
      for (; entry != end && entry->row == row; ++entry) sum += entry->value * x[entry->column];
      result[row] += factor * sum;
    }
  }

  /// result = this * x
  void multiply(std::span<const double> x, std::span<double> result) const {
    const Entry *entry = entries().data(), *end = entry + entries().size();
    for (int row = 0; row < static_cast<int>(rows_); ++row) {
      double sum = 0.0;
      for (; entry != end && entry->row == row; ++entry) sum += entry->value * x[entry->column];
      result[row] = sum;
    }
  }

  /// A default-constructed matrix adds as a zero matrix of any size.
  friend SparseMatrix operator+(const SparseMatrix& left, const SparseMatrix& right);
  friend SparseMatrix operator*(const SparseMatrix& left, const SparseMatrix& right);
  friend SparseMatrix operator*(double factor, const SparseMatrix& matrix);

 private:
  static inline const std::vector<Entry> no_entries;

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::shared_ptr<const std::vector<Entry>> stored_;  // Null if there are none.
};

}  // namespace seam
