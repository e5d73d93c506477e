#include "numerical_client/solver/condensation.hpp"

#include <algorithm>
#include <numeric>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::solver {
namespace {

using Entries = std::vector<SparseMatrix::Entry>;

template <typename Visit>
void for_each_coupling(const Matrices& matrices, Visit visit) {
  for (const SparseMatrix* matrix : {&matrices.stiffness, &matrices.damping, &matrices.mass}) {
    for (const auto& entry : matrix->entries()) {
      visit(std::min(entry.row, entry.column), std::max(entry.row, entry.column));
    }
  }
}

/// Ones where two DOFs of the interface are joined, directly or through the inside.
SparseMatrix interface_pattern(const Matrices& matrices, int interface_size) {
  const std::size_t size = matrices.stiffness.rows();
  std::vector<int> parent(size);
  std::iota(parent.begin(), parent.end(), 0);
  const auto piece_of = [&](int dof) {
    while (parent[dof] != dof) dof = parent[dof] = parent[parent[dof]];
    return dof;
  };
  for_each_coupling(matrices, [&](int low, int high) {
    if (low >= interface_size) parent[piece_of(high)] = piece_of(low);
  });
  Entries direct;
  Entries touched;
  for_each_coupling(matrices, [&](int low, int high) {
    if (high < interface_size) {
      direct.insert(direct.end(), {{low, high, 1.0}, {high, low, 1.0}});
    } else if (low < interface_size) {
      touched.push_back({piece_of(high), low, 1.0});
    }
  });
  const SparseMatrix pieces(size, interface_size, std::move(touched));
  return SparseMatrix(interface_size, interface_size, std::move(direct)) +
         pieces.transposed() * pieces;
}

Vector product(const SparseMatrix& matrix, const Vector& x) {
  Vector result(x.size());
  matrix.add_product(x, result);
  return result;
}

}  // namespace

InterfaceProbes::InterfaceProbes(const Matrices& matrices, std::size_t interface_size)
    : reach_(interface_size),
      is_symmetric_(matrices.stiffness.is_symmetric() && matrices.damping.is_symmetric() &&
                    matrices.mass.is_symmetric()) {
  const SparseMatrix pattern = interface_pattern(matrices, static_cast<int>(interface_size));
  for (const auto& entry : pattern.entries()) reach_[entry.row].push_back(entry.column);
  std::vector<std::vector<bool>> reached;
  for (int dof = 0; dof < std::ssize(reach_); ++dof) {
    const auto has_room = [&](const std::vector<bool>& taken) {
      return std::ranges::none_of(reach_[dof], [&](int other) { return taken[other]; });
    };
    const auto group = std::ranges::find_if(reached, has_room) - reached.begin();
    if (group == std::ssize(groups_)) {
      groups_.emplace_back();
      reached.emplace_back(interface_size);
    }
    groups_[group].push_back(dof);
    for (const int other : reach_[dof]) reached[group][other] = true;
  }
}

SparseMatrix InterfaceProbes::gather(const std::function<Vector(const Vector&)>& force) const {
  Entries entries;
  for (const std::vector<int>& group : groups_) {
    Vector unit(reach_.size());
    for (const int dof : group) unit[dof] = 1.0;
    const Vector forces = force(unit);
    for (const int dof : group) {
      for (const int other : reach_[dof]) entries.push_back({other, dof, forces[other]});
    }
  }
  const SparseMatrix matrix(reach_.size(), reach_.size(), std::move(entries));
  return is_symmetric_ ? 0.5 * (matrix + matrix.transposed()) : matrix;
}

StaticCondensation::StaticCondensation(const Matrices& matrices, std::size_t interface_size)
    : matrices_(matrices) {
  const Vector diagonal = matrices.stiffness.diagonal();
  for (auto dof = static_cast<int>(interface_size); dof < std::ssize(diagonal); ++dof) {
    if (diagonal[dof] != 0.0) following_.push_back(dof);
  }
  solver_ = LinearSolver::factor(matrices.stiffness.block(following_, following_));
}

void StaticCondensation::refuse_mechanism() const {
  if (!is_mechanism()) return;
  throw Error(ErrorKind::input,
              "With the interface held, part of the structure can still move without straining "
              "anything. Fix its supports, or join the loose points by springs or members.");
}

Vector StaticCondensation::deflection(const Vector& load) const {
  Vector inner;
  for (const int dof : following_) inner.push_back(load[dof]);
  solver_->solve(inner);
  Vector all(load.size());
  for (std::size_t i = 0; i < inner.size(); ++i) all[following_[i]] = inner[i];
  return all;
}

Vector StaticCondensation::shape(const Vector& interface) const {
  Vector all = interface;
  all.resize(matrices_.stiffness.rows());
  add_scaled(-1.0, deflection(product(matrices_.stiffness, all)), all);
  return all;
}

Matrices StaticCondensation::slow(const InterfaceProbes& probes) const {
  const auto condense = [&](const SparseMatrix& matrix) {
    const Vector diagonal = matrix.diagonal();
    return probes.gather([&](const Vector& unit) {
      if (matrix.is_zero()) return Vector(unit.size());
      Vector force = product(matrix, shape(unit));
      matrices_.stiffness.add_product(deflection(force), force, -1.0);
      // What follows freely, as a tuned mass does, must leave no stiffness of rounding's making.
      for (std::size_t i = 0; i < unit.size(); ++i) {
        if (std::abs(force[i]) < 1e-13 * diagonal[i]) force[i] = 0.0;
      }
      return force;
    });
  };
  return {condense(matrices_.stiffness), condense(matrices_.damping), condense(matrices_.mass)};
}

}  // namespace seam::solver
