#include "coordinator/results/energy_balance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace seam {
namespace {

/// In J. Below it, the sums hold nothing but what the iterations left out of balance.
constexpr double negligible_energy = 1e-4;

}  // namespace

EnergyBalance::EnergyBalance(const Equation& equation, const Assembly& assembly)
    : assembly_(assembly),
      masses_(equation.mass.diagonal()),
      displacement_(equation.size()),
      velocity_(equation.size()),
      move_(equation.size()),
      external_force_(equation.size()),
      damping_force_(equation.size()),
      attached_forces_(assembly.attached_forces().size()),
      attached_work_(attached_forces_.size()) {
  for (const Assembly::Member& member : assembly.members()) {
    if (member.part.substructure->describe().needs_ground_motion) holding_mass_.push_back(&member);
  }
}

double EnergyBalance::kinetic() const {
  double twice = 0.0;
  for (std::size_t i = 0; i < masses_.size(); ++i)
    twice += masses_[i] * velocity_[i] * velocity_[i];
  return twice / 2.0;
}

double EnergyBalance::imbalance() const {
  return initial_ + input_ - kinetic() - damping_ -
         std::accumulate(attached_work_.begin(), attached_work_.end(), 0.0);
}

void EnergyBalance::observe(const Step& step) {
  const State& state = step.state;
  const bool is_dynamic_start = step.is_dynamic() && step.number == 0;
  const double imbalance_before = is_dynamic_start ? imbalance() : 0.0;

  next_external_force_ = state.load;
  for (const int dof : step.equation.imposed)
    next_external_force_[dof] = state.restoring_force[dof];
  double input = 0.0;
  for (std::size_t i = 0; i < move_.size(); ++i) {
    move_[i] = state.motion.displacement[i] - displacement_[i];
    input += move_[i] * (external_force_[i] + next_external_force_[i]) / 2.0;
    damping_ +=
        is_dynamic_start ? 0.0 : move_[i] * (damping_force_[i] + state.damping_force[i]) / 2.0;
    displacement_[i] = state.motion.displacement[i];
    velocity_[i] = state.motion.velocity[i];
    damping_force_[i] = state.damping_force[i];
  }
  external_force_.swap(next_external_force_);
  for (std::size_t i = 0; i < attached_forces_.size(); ++i) {
    const double force = assembly_.attached_forces()[i];
    attached_work_[i] += move_[assembly_.attached_dofs()[i]] * (attached_forces_[i] + force) / 2.0;
    attached_forces_[i] = force;
  }

  if (is_dynamic_start) {
    initial_ += imbalance_before - imbalance();
  } else {
    input_ += input;
  }
  double supplied = initial_ + input_;
  // The ground shakes a substructure's own mass directly, and only what it hands on is seen here.
  for (const Assembly::Member* member : holding_mass_) supplied += std::max(0.0, -work_on(*member));
  most_supplied_ = std::max(most_supplied_, std::abs(supplied));
}

double EnergyBalance::work_on(const Assembly::Member& member) const {
  const double* first = attached_work_.data() + member.first_force;
  return std::accumulate(first, first + member.part.placement.dofs.size(), 0.0);
}

Energies EnergyBalance::energies() const {
  Energies energies{initial_, input_, kinetic(), damping_, {}, most_supplied_, imbalance()};
  // With no input at all, the energy comes from a preloaded or an active substructure.
  double scale = std::max({negligible_energy, most_supplied_, energies.kinetic + energies.damping});
  for (const Assembly::Member& member : assembly_.members()) {
    const double work = work_on(member);
    energies.substructures.emplace_back(member.part.name, work);
    scale = std::max(scale, std::abs(work));
  }
  energies.relative_error = std::abs(energies.error) / scale;
  return energies;
}

}  // namespace seam
