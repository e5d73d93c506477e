#include "coordinator/base_motion.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/dynamics/modes.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

constexpr std::size_t most_rigid_motions = 64;
constexpr std::size_t most_entries = 4'000'000;
/// Beside the part's own stiffness, less than this holds nothing.
constexpr double least_hold = 1e-12;
constexpr double least_weight = 1e-6;

/// Any mass gives the same ones. With the stiffness's diagonal, a DOF needs none of its own.
std::vector<Mode> rigid_modes(const SparseMatrix& stiffness, const SparseMatrix& diagonal) {
  for (std::size_t count = 1;; count *= 8) {
    std::vector<Mode> modes = lowest_modes(stiffness, diagonal, count);
    std::erase_if(modes, [](const Mode& mode) { return mode.frequency > 0.0; });
    if (modes.size() < count || count >= most_rigid_motions) return modes;
  }
}

/// The forces that the others take at the part's DOFs, without those that are only rounding.
Vector holding_forces(const SparseMatrix& others, const Vector& shape, const Vector& own) {
  Vector forces(shape.size());
  others.multiply(shape, forces);
  for (std::size_t i = 0; i < forces.size(); ++i) forces[i] *= own[i] > 0.0 ? 1.0 : 0.0;
  const double least = least_weight * largest_magnitude(forces);
  for (double& force : forces) force *= std::abs(force) < least ? 0.0 : 1.0;
  return forces;
}

SparseMatrix with_rows(const std::vector<Vector>& rows, std::size_t size) {
  std::vector<SparseMatrix::Entry> entries;
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int i = 0; i < std::ssize(rows[row]); ++i) entries.push_back({row, i, rows[row][i]});
  }
  return {rows.size(), size, std::move(entries)};
}

}  // namespace

SparseMatrix BaseMotion::relative(const SparseMatrix& mass) const {
  const SparseMatrix momenta = mass * shapes;
  const SparseMatrix cross = momenta * amounts;
  return mass + -1.0 * (cross + cross.transposed()) +
         amounts.transposed() * (shapes.transposed() * momenta) * amounts;
}

std::optional<BaseMotion> find_base_motion(const SparseMatrix& stiffness,
                                           const SparseMatrix& others) {
  const Vector own = stiffness.diagonal();
  const SparseMatrix diagonal = SparseMatrix::diagonal(own);
  std::vector<Vector> shapes;
  std::vector<Vector> amounts;
  // Gram-Schmidt on both sides.
  for (Mode& mode : rigid_modes(stiffness, diagonal)) {
    Vector& shape = mode.shape;
    for (std::size_t i = 0; i < shapes.size(); ++i)
      add_scaled(-dot(amounts[i], shape), shapes[i], shape);
    Vector weights = holding_forces(others, shape, own);
    if (dot(weights, shape) < least_hold) diagonal.multiply(shape, weights);
    for (std::size_t i = 0; i < shapes.size(); ++i)
      add_scaled(-dot(weights, shapes[i]), amounts[i], weights);
    add_scaled(1.0 / dot(weights, shape), weights, amounts.emplace_back(own.size()));
    shapes.push_back(std::move(shape));
  }
  BaseMotion base{with_rows(shapes, own.size()).transposed(), with_rows(amounts, own.size())};
  std::set<int> held;
  for (const SparseMatrix::Entry& entry : base.amounts.entries()) held.insert(entry.column);
  if (shapes.size() >= most_rigid_motions || held.size() * own.size() > most_entries)
    return std::nullopt;
  return base;
}

}  // namespace seam
