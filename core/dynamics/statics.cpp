#include "core/dynamics/statics.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace seam {
namespace {

Corrector::Rule static_rule(const Equation& equation) {
  Corrector::Rule rule{Motion::at_rest(equation.size()),
                       {.stiffness = equation.declared.in_slow_motion().stiffness}};
  // A DOF that only a dashpot holds has no reason to move, and fails the stage if it is loaded.
  const Vector stiffness = rule.derivatives.stiffness.diagonal();
  for (std::size_t i = 0; i < stiffness.size(); ++i) {
    rule.gain.displacement[i] = stiffness[i] == 0.0 ? 0.0 : 1.0;
  }
  return rule;
}

}  // namespace

Statics::Statics(const Equation& equation, Convergence convergence)
    : equation_(equation),
      convergence_(convergence),
      test_(convergence),
      corrector_(equation, static_rule(equation)),
      imposed_move_(equation.size()) {
  if (corrector_.is_singular()) {
    throw Error(ErrorKind::input,
                "The structure has no static equilibrium: part of it can move without straining "
                "anything. Tie every point to the ground through springs, or impose its motion.");
  }
}

bool Statics::advance(const Loading& loading, State& state) {
  corrector_.begin(loading, state);
  std::ranges::fill(state.motion.velocity, 0.0);
  std::ranges::fill(state.motion.acceleration, 0.0);
  const Vector& target = loading.command.motion.displacement;
  for (const int dof : equation_.imposed) {
    imposed_move_[dof] = target[dof] - state.motion.displacement[dof];
  }
  corrector_.shift_linearly(imposed_move_, state);
  for (const int dof : equation_.imposed) state.motion.displacement[dof] = target[dof];
  corrector_.correct_linearly(state);

  if (equation_.structure->describe().can_revert) {
    corrector_.iterate(state, convergence_);
    return true;
  }
  corrector_.ask_structure(state, /*final=*/true);
  if (test_.passes(corrector_.relative_residual(state))) {
    test_ = ConvergenceTest(convergence_);
    return true;
  }
  if (test_.has_run_out()) corrector_.give_up(test_.trials());
  return false;
}

}  // namespace seam
