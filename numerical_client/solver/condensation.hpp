#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/dynamics/linear_solver.hpp"
#include "core/substructure.hpp"

namespace seam::solver {

/// Gathers a matrix over the interface from the forces that unit motions bring. DOFs whose forces
/// cannot meet are moved together, so a thousand separate dampers cost what one does: Curtis,
/// Powell and Reid (1974), J. Inst. Math. Appl. 13(1), 117-119.
class InterfaceProbes {
 public:
  /// `matrices` span all the DOFs, of which the first `interface_size` are the interface.
  InterfaceProbes(const Matrices& matrices, std::size_t interface_size);

  /// `force(unit)` returns the force at the interface, or at all DOFs, for a motion of the
  /// interface that is 1 at some DOFs and 0 at the rest. The matrix is made symmetric if the
  /// structure is.
  SparseMatrix gather(const std::function<Vector(const Vector& unit)>& force) const;
  /// Then `gather` takes the DOFs one at a time, in order.
  bool moves_singly() const { return groups_.size() == reach_.size(); }

 private:
  std::vector<std::vector<int>> reach_;  // For each DOF, those at which its motion brings a force.
  std::vector<std::vector<int>> groups_;
  bool is_symmetric_;
};

/// The inside following the interface statically: Guyan (1965), AIAA J. 3(2), 380.
class StaticCondensation {
 public:
  /// `matrices` must outlive this. An inner DOF without stiffness stays put.
  StaticCondensation(const Matrices& matrices, std::size_t interface_size);

  /// If so, nothing else may be called.
  bool is_mechanism() const { return solver_ == nullptr; }
  /// Throws Error (input) if it is one.
  void refuse_mechanism() const;
  /// The displacement of all DOFs under `load`, with the interface held.
  Vector deflection(const Vector& load) const;
  /// The displacement of all DOFs when the interface moves.
  Vector shape(const Vector& interface) const;
  /// The matrices that slow motion of the interface meets.
  Matrices slow(const InterfaceProbes& probes) const;

 private:
  const Matrices& matrices_;
  std::vector<int> following_;
  std::unique_ptr<LinearSolver> solver_;
};

}  // namespace seam::solver
