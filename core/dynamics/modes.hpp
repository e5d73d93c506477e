#pragma once

#include <vector>

#include "core/sparse_matrix.hpp"

namespace seam {

struct Mode {
  double frequency = 0.0;  ///< Circular, in rad/s; 0 for the motion of a rigid body.
  Vector shape;            ///< Scaled so that shape' M shape = 1.

  double period() const;
  /// shape' C shape / (2 omega), the share of critical damping.
  double damping_ratio(const SparseMatrix& damping) const;
};

/// The lowest modes of K shape = omega^2 M shape, for the matrices' symmetric parts: `count`, or
/// all that there are. DOFs without mass follow statically, and those with neither mass nor
/// stiffness stay at zero. Throws Error (input) if K is indefinite.
std::vector<Mode> lowest_modes(const SparseMatrix& stiffness, const SparseMatrix& mass,
                               std::size_t count);

/// C = mass_factor M + stiffness_factor K
struct Rayleigh {
  double mass_factor = 0.0;
  double stiffness_factor = 0.0;

  /// Gives each of two different circular frequencies its damping ratio.
  static Rayleigh through(double first_frequency, double first_ratio, double second_frequency,
                          double second_ratio);
};

/// The dense matrix that gives each mode its ratio and leaves all others undamped: Wilson and
/// Penzien (1972), Int. J. Numer. Methods Eng. 4(1), 5-10.
SparseMatrix modal_damping(const SparseMatrix& mass, const std::vector<Mode>& modes,
                           const Vector& ratios);

}  // namespace seam
