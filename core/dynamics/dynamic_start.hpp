#pragma once

#include "core/dynamics/corrector.hpp"
#include "core/dynamics/integrator.hpp"

namespace seam {

/// The step of no length that opens a dynamic stage. It keeps the state's displacement and velocity
/// and finds the acceleration that balances them. At a DOF without mass it finds the displacement
/// instead or, behind a dashpot, the velocity.
class DynamicStart final : public Integrator {
 public:
  /// Iterates if `convergence` is given, and otherwise asks once. Throws Error (input) if no such
  /// balance exists. `equation` must outlive this.
  DynamicStart(const Equation& equation, std::optional<Convergence> convergence);

  bool advance(const Loading& loading, State& state) override;

  /// The DOFs whose displacement and velocity follow from the others', whatever the state holds.
  const std::vector<int>& followers() const { return followers_; }

 private:
  void choose_unknowns(bool dashpots_hold);
  void follow_velocities(Vector& velocity) const;

  const Equation& equation_;
  std::optional<Convergence> convergence_;
  std::vector<int> followers_;
  std::unique_ptr<LinearSolver> followers_stiffness_;
  std::optional<Corrector> corrector_;
};

}  // namespace seam
