#pragma once

#include <span>

#include "core/consistent_units.hpp"
#include "core/sparse_matrix.hpp"

namespace seam::openfresco {

/// Converts between SI and the other program's units, at some DOFs.
class Scaling {
 public:
  Scaling(const ConsistentUnits& units, const std::vector<Dof>& dofs);

  // `theirs` may be empty, where a header leaves a vector out.
  void read_motion(std::span<const double> theirs, Vector& si) const;
  void read_force(std::span<const double> theirs, Vector& si) const;
  void write_motion(const Vector& si, std::span<double> theirs) const;
  void write_force(const Vector& si, std::span<double> theirs) const;

  /// A stiffness, a damping or a mass.
  SparseMatrix read_matrix(const SparseMatrix& theirs) const;
  SparseMatrix write_matrix(const SparseMatrix& si) const;

 private:
  SparseMatrix scaled(const SparseMatrix& matrix, bool to_si) const;

  Vector motion_;
  Vector force_;
};

}  // namespace seam::openfresco
