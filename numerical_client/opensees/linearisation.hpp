#pragma once

#include <array>

#include "numerical_client/opensees/stepper.hpp"

namespace seam::opensees {

/// The displacement, velocity and acceleration, and the derivative of a force by each.
inline constexpr std::array quantities = {&Motion::displacement, &Motion::velocity,
                                          &Motion::acceleration};
inline constexpr std::array derivatives = {&Matrices::stiffness, &Matrices::damping,
                                           &Matrices::mass};

/// How much of a quantity the average-acceleration rule ties to a unit of displacement.
double rate_of(std::size_t quantity, double time_step);
/// How the force then follows the displacement.
SparseMatrix effective_stiffness(const Matrices& matrices, double time_step);

/// How a model answers small motions of its interface, found by trials that are undone.
struct Linearisation {
  /// What a unit of one quantity at one DOF of the interface brings within a step.
  struct Influence {
    Vector displacements;  ///< A field.
    Vector outputs;
  };

  /// Springs that are as good as rigid for this model, yet leave its forces clear of rounding.
  static Vector choose_springs(Interpreter& opensees, const NodeFile& file, const Model& model,
                               double time_step);
  static Linearisation find(Interpreter& opensees, const Model& model, Stepper& stepper,
                            double time_step);

  Matrices step;
  Matrices slow;
  std::vector<Influence> statics;                     ///< By DOF.
  std::array<std::vector<Influence>, 3> within_step;  ///< By quantity, then by DOF.
  /// Inertia or damping acts on the inner DOFs, so that they do not follow statically.
  bool has_inner_dynamics = false;
  /// If so, those of them that the interface reaches within one step: indices into a field.
  std::vector<std::size_t> reached;
};

}  // namespace seam::opensees
