#pragma once

#include <optional>
#include <span>

#include "core/sparse_matrix.hpp"
#include "surrogate/aligned.hpp"

namespace seam {

/// A dense matrix, stored by columns. With the functions below it keeps Eigen in one source file.
template <typename Number>
class DenseOf {
 public:
  DenseOf() = default;
  DenseOf(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * columns) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<Number> values() { return values_; }
  std::span<const Number> values() const { return values_; }
  std::span<Number> column(std::size_t j) { return {values_.data() + j * rows_, rows_}; }
  std::span<const Number> column(std::size_t j) const {
    return {values_.data() + j * rows_, rows_};
  }
  std::vector<Number> row(std::size_t i) const {
    std::vector<Number> copy(columns_);
    for (std::size_t j = 0; j < columns_; ++j) copy[j] = (*this)(i, j);
    return copy;
  }
  Number& operator()(std::size_t i, std::size_t j) { return values_[j * rows_ + i]; }
  Number operator()(std::size_t i, std::size_t j) const { return values_[j * rows_ + i]; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  AlignedVector<Number> values_;
};

using Dense = DenseOf<double>;

double dot(std::span<const double> left, std::span<const double> right);

/// target += factor * source
void add_scaled(std::span<double> target, double factor, std::span<const double> source);

/// The squared distance from each row of `points` to `point`.
void square_distances(const Dense& points, std::span<const double> point, std::span<double> result);

/// Replaces each x by exp(-x).
void decay(std::span<double> values);

/// Adds rows' rows to the lower triangle of `gram`.
template <typename Number>
void add_gram(const DenseOf<Number>& rows, DenseOf<Number>& gram);

/// Replaces the lower triangle of a symmetric matrix by its Cholesky factor. False if the matrix is
/// not positive definite.
bool factorise(Dense& matrix);

/// Solves with a factor from `factorise`, in place.
void solve_factored(const Dense& factor, std::span<double> values);

/// The x that makes |A x - b|^2 + x' penalty x least, from the Gram matrix of [A b]. Only lower
/// triangles are read. Nothing if rounding has made the system indefinite.
std::optional<Vector> solve_penalised(const Dense& gram, Dense penalty);

}  // namespace seam
