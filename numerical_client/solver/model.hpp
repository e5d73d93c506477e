#pragma once

#include <optional>
#include <vector>

#include "core/substructure.hpp"
#include "numerical_client/solver/law.hpp"

namespace seam::solver {

/// A structure as the built-in solver sees it, whatever file it came from. Its force at all its
/// DOFs, of which the interface's come first, is
///
///   r = K u + C v + M a + G (ground acceleration - gravity) + B' f(B u) + S' diag(N u) S u
struct Model {
  /// Each output is a sum of these matrices' products with what they are named for.
  struct Outputs {
    SparseMatrix displacement;
    SparseMatrix velocity;
    SparseMatrix acceleration;
    SparseMatrix ground_acceleration;
    SparseMatrix spring_force;
  };

  Description description;  ///< Its points are the interface.
  std::vector<Point> inner_points;

  Matrices linear;              ///< K, C and M, without the springs that yield.
  SparseMatrix ground_mass;     ///< G: the force of a unit acceleration along x, y and z.
  SparseMatrix deformation;     ///< B: a row for each spring that yields.
  std::vector<Law> laws;        ///< f: likewise.
  SparseMatrix sway;            ///< S: a row for each way that a member with P-delta can lean.
  SparseMatrix sway_stiffness;  ///< N: that member's tension over its length.
  Outputs outputs;

  std::optional<double> inner_step;  ///< The longest time step inside, if the user chose it.
  Remarks remarks;

  std::size_t size() const { return linear.mass.rows(); }
  std::size_t interface_size() const { return dofs_of(description.points).size(); }
  bool is_linear() const { return laws.empty() && sway.rows() == 0; }
  /// The derivatives of r at rest.
  Matrices at_rest() const;
};

/// rows' diag(weights) rows: the stiffness of springs whose deformations are `rows`.
SparseMatrix weighted_square(const SparseMatrix& rows, const Vector& weights);

/// Substructures that answer for `model`. Throws Error (input) if its inside is a mechanism.
SubstructureFactory factory_of(Model model);

}  // namespace seam::solver
