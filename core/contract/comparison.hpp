#pragma once

#include <string>

#include "core/substructure.hpp"

namespace seam::contract {

/// The worst of many differences.
struct Difference {
  double share = 0.0;  ///< Of the size of what is compared. Infinite if it is not a number.
  std::string place;   ///< Where, with both values.
};

/// The greatest magnitude in each of the `width` columns of `rows`.
Vector column_peaks(const Vector& rows, std::size_t width);

/// Compares each force and output, as a share of its peak in `stepped`.
Difference compare_answers(const Description& description, double step, const Played& found,
                           const Played& stepped);

/// Entry by entry, the value nearest to `target`'s between those of the other two.
SparseMatrix nearest_between(const SparseMatrix& target, const SparseMatrix& one,
                             const SparseMatrix& other);

/// Compares each entry as a share of the diagonal in its row and column.
/// A diagonal entry counts as no less than `least` at its DOF.
Difference compare_stiffness(const Description& description, const SparseMatrix& declared,
                             const SparseMatrix& probed, const Vector& least);

}  // namespace seam::contract
