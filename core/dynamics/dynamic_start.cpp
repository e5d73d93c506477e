#include "core/dynamics/dynamic_start.hpp"

#include "core/error.hpp"

namespace seam {

DynamicStart::DynamicStart(const Equation& equation, std::optional<Convergence> convergence)
    : equation_(equation), convergence_(convergence) {
  choose_unknowns(/*dashpots_hold=*/true);
  // A dashpot between two DOFs without mass fixes only the difference of their velocities.
  if (corrector_->is_singular()) choose_unknowns(/*dashpots_hold=*/false);
  followers_stiffness_ = LinearSolver::factor(
      equation.declared.in_slow_motion().stiffness.block(followers_, followers_));
  if (corrector_->is_singular() || !followers_stiffness_) {
    throw Error(ErrorKind::input,
                "The starting motion of the DOFs without mass is not determined. Give them a mass, "
                "or tie them by springs to the rest of the structure.");
  }
}

void DynamicStart::choose_unknowns(bool dashpots_hold) {
  const Declaration& declared = equation_.declared;
  Corrector::Rule rule{
      Motion::at_rest(equation_.size()),
      {declared.in_slow_motion().stiffness, declared.step.damping, declared.step.mass}};
  const SparseMatrix zero(equation_.size(), equation_.size());
  const Vector mass = (equation_.mass + declared.step.mass).diagonal();
  const Vector dashpots = (zero + declared.step.damping).diagonal();
  const Vector damping = (equation_.damping + declared.step.damping).diagonal();
  const Vector stiffness = rule.derivatives.stiffness.diagonal();
  followers_.clear();
  for (const int dof : equation_.free_dofs()) {
    if (mass[dof] != 0.0) {
      rule.gain.acceleration[dof] = 1.0;
    } else if (stiffness[dof] != 0.0 && !(dashpots_hold && dashpots[dof] != 0.0)) {
      rule.gain.displacement[dof] = 1.0;
      followers_.push_back(dof);
    } else if (damping[dof] != 0.0) {
      rule.gain.velocity[dof] = 1.0;
    }
  }
  corrector_.emplace(equation_, std::move(rule));
}

void DynamicStart::follow_velocities(Vector& velocity) const {
  for (const int dof : followers_) velocity[dof] = 0.0;
  Vector force_rate(velocity.size());
  equation_.declared.in_slow_motion().stiffness.multiply(velocity, force_rate);
  Vector following;
  for (const int dof : followers_) following.push_back(-force_rate[dof]);
  followers_stiffness_->solve(following);
  for (std::size_t i = 0; i < followers_.size(); ++i) velocity[followers_[i]] = following[i];
}

bool DynamicStart::advance(const Loading& loading, State& state) {
  corrector_->begin(loading, state);
  const Motion& imposed = loading.command.motion;
  for (const int dof : equation_.imposed) {
    state.motion.displacement[dof] = imposed.displacement[dof];
    state.motion.velocity[dof] = imposed.velocity[dof];
    state.motion.acceleration[dof] = imposed.acceleration[dof];
  }
  follow_velocities(state.motion.velocity);
  if (convergence_) {
    corrector_->iterate(state, *convergence_);
  } else {
    corrector_->ask_structure(state, /*final=*/true);
    corrector_->correct_linearly(state);
  }
  return true;
}

}  // namespace seam
