#include "substructure_server/openfresco/scaling.hpp"

#include <algorithm>
#include <functional>

namespace seam::openfresco {

Scaling::Scaling(const ConsistentUnits& units, const std::vector<Dof>& dofs) {
  for (const Dof dof : dofs) {
    motion_.push_back(units.motion_at(dof));
    force_.push_back(units.force_at(dof));
  }
}

void Scaling::read_motion(std::span<const double> theirs, Vector& si) const {
  std::ranges::transform(theirs, motion_, si.begin(), std::multiplies());
}

void Scaling::read_force(std::span<const double> theirs, Vector& si) const {
  std::ranges::transform(theirs, force_, si.begin(), std::multiplies());
}

void Scaling::write_motion(const Vector& si, std::span<double> theirs) const {
  if (!theirs.empty()) std::ranges::transform(si, motion_, theirs.begin(), std::divides());
}

void Scaling::write_force(const Vector& si, std::span<double> theirs) const {
  if (!theirs.empty()) std::ranges::transform(si, force_, theirs.begin(), std::divides());
}

SparseMatrix Scaling::read_matrix(const SparseMatrix& theirs) const { return scaled(theirs, true); }
SparseMatrix Scaling::write_matrix(const SparseMatrix& si) const { return scaled(si, false); }

SparseMatrix Scaling::scaled(const SparseMatrix& matrix, bool to_si) const {
  std::vector<SparseMatrix::Entry> entries = matrix.entries();
  for (auto& [row, column, value] : entries) {
    const double unit = force_[row] / motion_[column];
    value = to_si ? value * unit : value / unit;
  }
  return {force_.size(), motion_.size(), std::move(entries)};
}

}  // namespace seam::openfresco
