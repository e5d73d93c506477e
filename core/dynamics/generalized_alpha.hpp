#pragma once

#include "core/dynamics/corrector.hpp"
#include "core/dynamics/integrator.hpp"
#include "core/dynamics/scheme.hpp"

namespace seam {

/// Steps an Equation through time by a Scheme, with Newmark's (1959) rules
///
///   u1 = u0 + dt v0 + dt^2 ((1/2 - beta) a0 + beta a1)
///   v1 = v0 + dt ((1 - gamma) a0 + gamma a1)
///
/// The state must come from a DynamicStart, or from steps after one.
class GeneralizedAlpha final : public Integrator {
 public:
  /// Throws Error (input) if a DOF is held by nothing, or if an explicit scheme would be unstable.
  /// `equation` must outlive this.
  GeneralizedAlpha(const Equation& equation, Scheme scheme, double step, Convergence convergence);

  bool advance(const Loading& loading, State& state) override;
  /// From the next step on. Both kinds of step start from the same state, so they can be mixed.
  void set_iterating(bool iterates) { scheme_.iterates = iterates; }

 private:
  struct MasslessDof {
    int dof;
    bool is_damped;
    double last_displacement = 0.0;
    double last_velocity = 0.0;
  };

  void predict(const Motion& imposed, Motion& motion);
  void smooth_massless(Motion& motion) const;

  const Equation& equation_;
  Scheme scheme_;
  double step_;
  Convergence convergence_;
  Corrector corrector_;
  std::vector<MasslessDof> massless_;
  Vector withheld_;  // The displacement that a predictor leaves to the correction.
};

}  // namespace seam
