#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace seam {

/// A member of the generalised-alpha family of Chung and Hulbert (1993), J. Appl. Mech. 60(2),
/// 371-375. Every dynamic integrator is one; docs/methods.md has the equations.
struct Scheme {
  double alpha_m = 0.0;
  double alpha_f = 0.0;
  double beta = 0.25;
  double gamma = 0.5;
  /// Otherwise it asks once a step, at Newmark's predictor, and corrects by the declared matrices.
  bool iterates = false;
};

/// What a user may set of an integrator's numerical damping. Each reads its own, if any.
struct Dissipation {
  std::optional<double> alpha;  ///< Hilber's, from -1/3 to 0, for alpha-os and hht.
  std::optional<double> rho;    ///< The spectral radius at infinity, from 0 to 1, for kr-alpha.
};

struct NamedScheme {
  std::string name;
  Scheme (*make)(const Dissipation& dissipation);
  std::string parameter;  ///< The member of Dissipation that it reads, if any.
};

/// The integrators that users can name. The first is the default.
const std::vector<NamedScheme>& named_schemes();

/// The step beyond which the explicit Newmark method is unstable, 2 / omega_max: 0 if a DOF has no
/// mass, and infinite if nothing has stiffness.
double explicit_step_limit(const SparseMatrix& stiffness, const SparseMatrix& mass);

}  // namespace seam
