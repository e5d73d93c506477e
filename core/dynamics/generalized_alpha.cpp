#include "core/dynamics/generalized_alpha.hpp"

#include "core/error.hpp"

namespace seam {
namespace {

Corrector::Rule newmark_rule(const Equation& equation, const Scheme& scheme, double step) {
  const std::size_t size = equation.size();
  return {{Vector(size, scheme.beta * step * step), Vector(size, scheme.gamma * step),
           Vector(size, 1.0)},
          equation.declared.step,
          scheme.alpha_m,
          scheme.alpha_f};
}

void refuse_unstable_step(const Equation& equation, double step) {
  const std::vector<int> free = equation.free_dofs();
  const SparseMatrix mass = (equation.mass + equation.declared.step.mass).block(free, free);
  const SparseMatrix stiffness = equation.declared.step.stiffness.block(free, free);
  if (is_positive_definite(mass + (-step * step / 4.0) * stiffness)) return;
  throw Error(ErrorKind::input,
              "The step of {:g} s is beyond the stability limit of explicit-newmark, {:.4g} s (2 "
              "over the highest circular frequency). Take a smaller step, or alpha-os.",
              step, explicit_step_limit(stiffness, mass));
}

}  // namespace

GeneralizedAlpha::GeneralizedAlpha(const Equation& equation, Scheme scheme, double step,
                                   Convergence convergence)
    : equation_(equation),
      scheme_(scheme),
      step_(step),
      convergence_(convergence),
      corrector_(equation, newmark_rule(equation, scheme, step)),
      withheld_(equation.size()) {
  const Matrices& declared = equation.declared.step;
  const Vector mass = (equation.mass + declared.mass).diagonal();
  const Vector damping = (equation.damping + declared.damping).diagonal();
  const Vector stiffness = declared.stiffness.diagonal();
  for (const int dof : equation.free_dofs()) {
    if (mass[dof] != 0.0) continue;
    if (damping[dof] == 0.0 && stiffness[dof] == 0.0) {
      throw Error(ErrorKind::input,
                  "Nothing resists {}: it has no mass, damping or stiffness. Remove that DOF, or "
                  "attach a substructure to it.",
                  equation.dof_name(dof));
    }
    if (scheme.beta == 0.0) {
      throw Error(ErrorKind::input,
                  "{} has no mass, so the stability limit of explicit-newmark is 0 s. Give it a "
                  "mass, or take alpha-os.",
                  equation.dof_name(dof));
    }
    massless_.push_back({dof, damping[dof] != 0.0});
  }
  if (scheme.beta == 0.0) refuse_unstable_step(equation, step);
  if (corrector_.is_singular()) {
    throw Error(ErrorKind::input,
                "Some DOFs without mass can move together without straining anything. Give one of "
                "them a mass, or tie them to the rest of the structure.");
  }
}

// The guess keeps the last acceleration. A scheme that does not iterate commands its velocity and
// acceleration, but of its displacement only Newmark's predictor, the part that a1 cannot change.
void GeneralizedAlpha::predict(const Motion& imposed, Motion& motion) {
  auto& [u, v, a] = motion;
  for (MasslessDof& massless : massless_) {
    massless.last_displacement = u[massless.dof];
    massless.last_velocity = v[massless.dof];
    a[massless.dof] = 0.0;
  }
  const double withheld_share = scheme_.iterates ? 0.0 : scheme_.beta;
  for (std::size_t i = 0; i < u.size(); ++i) {
    withheld_[i] = withheld_share * step_ * step_ * a[i];
    u[i] += step_ * (v[i] + (0.5 - withheld_share) * step_ * a[i]);
    v[i] += step_ * a[i];
  }
  for (const int dof : equation_.imposed) {
    withheld_[dof] = 0.0;
    u[dof] = imposed.displacement[dof];
    v[dof] = imposed.velocity[dof];
    a[dof] = imposed.acceleration[dof];
  }
}

// Where no mass or damping ties a rate to equilibrium, Newmark's rules let it zigzag and grow, and
// it would spoil the next predictor. Backward differences cannot.
void GeneralizedAlpha::smooth_massless(Motion& motion) const {
  for (const auto& [dof, is_damped, last_displacement, last_velocity] : massless_) {
    if (!is_damped) motion.velocity[dof] = (motion.displacement[dof] - last_displacement) / step_;
    motion.acceleration[dof] = (motion.velocity[dof] - last_velocity) / step_;
  }
}

bool GeneralizedAlpha::advance(const Loading& loading, State& state) {
  corrector_.begin(loading, state);
  predict(loading.command.motion, state.motion);
  if (scheme_.iterates) {
    corrector_.iterate(state, convergence_);
  } else {
    corrector_.ask_structure(state, /*final=*/true);
    // All that follows is arithmetic: the answer is carried to the end of the step by the declared
    // matrices, first over the displacement that the command left out.
    corrector_.shift_linearly(withheld_, state);
    corrector_.correct_linearly(state);
  }
  smooth_massless(state.motion);
  return true;
}

}  // namespace seam
