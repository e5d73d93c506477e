#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/dynamics/linear_solver.hpp"
#include "core/substructure.hpp"

namespace seam::lab {

/// How the actuators' extensions x follow the interface's displacement u, both counted from rest.
/// By virtual work, the load cells' forces f then give the restoring force r = (dx/du)' f.
/// Actuators beyond those that it knows move nothing at the interface, and are left alone.
class Kinematics {
 public:
  /// An actuator between two pins in a plane, in the axes of the specimen's control point at rest.
  struct Link {
    std::array<double, 2> base;
    std::array<double, 2> head;  ///< On the rigid loading beam.
  };

  /// x = matrix u. `force_matrix`, for load cells of their own, gives r from f instead.
  explicit Kinematics(SparseMatrix matrix, std::optional<SparseMatrix> force_matrix = std::nullopt);
  /// Exact at any displacement and rotation; u is the two translations and the rotation.
  explicit Kinematics(std::vector<Link> links);

  std::size_t actuators() const { return jacobian_.rows(); }
  /// Whether the actuators fix every DOF. If not, nothing else may be called.
  bool is_determinate() const { return normal_ && force_normal_; }

  /// Sets the first `actuators()` values of each of x's vectors.
  void to_actuators(const Motion& u, Motion& x);
  /// The best fit. `u` comes in as a guess.
  void to_interface(const Motion& x, Motion& u);

  // These two are at the displacement of the last call above.
  void restoring_force(std::span<const double> f, std::span<double> r) const;
  /// The least forces that give `r`.
  void actuator_forces(std::span<const double> r, std::span<double> f) const;

 private:
  void set_jacobian(SparseMatrix jacobian, std::optional<SparseMatrix> force_matrix);
  void extend(std::span<const double> u, std::span<double> x);
  void fit(std::span<const double> x, std::span<double> u) const;

  std::vector<Link> links_;
  SparseMatrix jacobian_;
  SparseMatrix transposed_;
  SparseMatrix force_matrix_;
  SparseMatrix force_transposed_;
  std::shared_ptr<LinearSolver> normal_;
  std::shared_ptr<LinearSolver> force_normal_;
};

}  // namespace seam::lab
