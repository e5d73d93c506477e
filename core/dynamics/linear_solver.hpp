#pragma once

#include <memory>
#include <span>

#include "core/sparse_matrix.hpp"

namespace seam {

/// A square matrix, factored once to be solved with many times.
class LinearSolver {
 public:
  /// Null if the matrix is singular, to within rounding.
  static std::unique_ptr<LinearSolver> factor(const SparseMatrix& matrix);

  virtual ~LinearSolver() = default;
  /// Replaces the right-hand side by the solution.
  virtual void solve(std::span<double> values) = 0;
};

/// Of the matrix's symmetric part.
bool is_positive_definite(const SparseMatrix& matrix);

}  // namespace seam
