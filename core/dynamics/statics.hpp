#pragma once

#include "core/dynamics/corrector.hpp"
#include "core/dynamics/integrator.hpp"

namespace seam {

/// Finds r(u) = p under given loads and imposed displacements, with the structure at a standstill.
///
/// A structure that can revert is iterated within one advance. One that cannot is moved once an
/// advance, by its initial stiffness, so that a specimen that softens is never taken too far.
class Statics final : public Integrator {
 public:
  /// Throws Error (input) if the free DOFs form a mechanism. `equation` must outlive this.
  Statics(const Equation& equation, Convergence convergence);

  bool advance(const Loading& loading, State& state) override;

 private:
  const Equation& equation_;
  Convergence convergence_;
  ConvergenceTest test_;
  Corrector corrector_;
  Vector imposed_move_;
};

}  // namespace seam
