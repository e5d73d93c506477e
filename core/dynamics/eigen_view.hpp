#pragma once

// For the few source files that hand a matrix to Eigen's solvers. Never include it in a header.

#include <Eigen/SparseCore>

#include "core/sparse_matrix.hpp"

namespace seam {

inline Eigen::SparseMatrix<double> to_eigen(const SparseMatrix& matrix) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(matrix.entries().size());
  for (const auto& [row, column, value] : matrix.entries())
    triplets.emplace_back(row, column, value);
  Eigen::SparseMatrix<double> converted(static_cast<Eigen::Index>(matrix.rows()),
                                        static_cast<Eigen::Index>(matrix.columns()));
  converted.setFromTriplets(triplets.begin(), triplets.end());
  return converted;
}

}  // namespace seam
