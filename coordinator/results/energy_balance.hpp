#pragma once

#include "coordinator/observer.hpp"
#include "coordinator/results/summary.hpp"

namespace seam {

/// Sums the work of every force over the motion relative to the ground, by the trapezoidal rule.
class EnergyBalance final : public Observer {
 public:
  /// `equation` and `assembly` must outlive this.
  EnergyBalance(const Equation& equation, const Assembly& assembly);

  void observe(const Step& step) override;
  Energies energies() const;
  double work_on(const Assembly::Member& member) const;
  /// The most energy that had come in at any time.
  double most_supplied() const { return most_supplied_; }

  // Of the last step seen.
  const Vector& displacement() const { return displacement_; }
  const Vector& velocity() const { return velocity_; }

 private:
  double kinetic() const;
  double imbalance() const;

  const Assembly& assembly_;
  std::vector<const Assembly::Member*> holding_mass_;
  Vector masses_;
  Vector displacement_;
  Vector velocity_;
  Vector move_;
  Vector external_force_;
  Vector next_external_force_;
  Vector damping_force_;
  Vector attached_forces_;
  Vector attached_work_;
  double initial_ = 0.0;
  double input_ = 0.0;
  double damping_ = 0.0;
  double most_supplied_ = 0.0;
};

}  // namespace seam
