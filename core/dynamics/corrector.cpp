#include "core/dynamics/corrector.hpp"

#include "core/dynamics/line_search.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

constexpr std::size_t anderson_depth = 8;
/// The flexibilities of this many springs take up to 128 MB.
constexpr std::size_t most_followed_springs = 4096;

SparseMatrix force_gain(const Matrices& derivatives, const Motion& gain) {
  return derivatives.stiffness * SparseMatrix::diagonal(gain.displacement) +
         derivatives.damping * SparseMatrix::diagonal(gain.velocity) +
         derivatives.mass * SparseMatrix::diagonal(gain.acceleration);
}

}  // namespace

bool ConvergenceTest::passes(double relative_residual) {
  ++trials_;
  trials_without_progress_ =
      relative_residual < 0.9 * least_residual_ ? 0 : trials_without_progress_ + 1;
  least_residual_ = std::min(least_residual_, relative_residual);
  // Noise in a substructure's answers sets a floor that no iteration gets under.
  const bool at_floor = trials_without_progress_ >= 2 || has_run_out();
  return relative_residual <= convergence_.tolerance * (at_floor ? 1.0 : 1e-4);
}

Corrector::Corrector(const Equation& equation, Rule rule)
    : equation_(equation),
      rule_(std::move(rule)),
      balanced_(equation.free_dofs()),
      diagonal_stiffness_(rule_.derivatives.stiffness.diagonal()),
      carried_(equation.size()),
      residual_(equation.size()) {
  const Motion& gain = rule_.gain;
  for (const int dof : balanced_) {
    if (gain.displacement[dof] + gain.velocity[dof] + gain.acceleration[dof] != 0.0) {
      moving_.push_back(dof);
    }
  }
  // The restoring force holds the declared mass's inertia, and so weighs it by alpha_f already.
  const SparseMatrix reweighed = (rule_.alpha_f - rule_.alpha_m) * rule_.derivatives.mass;
  weighted_mass_ = (1.0 - rule_.alpha_m) * equation.mass + reweighed;
  carried_mass_ = rule_.alpha_m * equation.mass + -1.0 * reweighed;
  const SparseMatrix picked = SparseMatrix::selection(moving_, equation.size()).transposed();
  force_gain_ = force_gain(rule_.derivatives, gain) * picked;
  solver_ = factor(rule_.derivatives);
  step_.resize(moving_.size());
  unknowns_.resize(moving_.size());

  // With a few unknowns, Anderson's method is as good as Newton's.
  const SparseMatrix& springs = equation.springs;
  if (solver_ && moving_.size() > 2 && !springs.is_zero() &&
      springs.rows() <= most_followed_springs) {
    softened_.emplace(*solver_, (1.0 - rule_.alpha_f) * springs * picked,
                      springs * SparseMatrix::diagonal(gain.displacement) * picked);
  }
}

std::unique_ptr<LinearSolver> Corrector::factor(const Matrices& derivatives) const {
  const double weight = 1.0 - rule_.alpha_f;
  const Matrices whole{weight * derivatives.stiffness,
                       weight * (derivatives.damping + equation_.damping),
                       weight * derivatives.mass + weighted_mass_};
  return LinearSolver::factor(force_gain(whole, rule_.gain).block(moving_, moving_));
}

void Corrector::begin(const Loading& loading, State& state) {
  if (rule_.alpha_f != 0.0 || rule_.alpha_m != 0.0) {
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      carried_[i] =
          rule_.alpha_f * (state.damping_force[i] + state.restoring_force[i] - state.load[i]);
    }
    carried_mass_.add_product(state.motion.acceleration, carried_);
  }
  state.load = loading.load;
  command_.stage = loading.command.stage;
  command_.time = loading.command.time;
  command_.time_step = loading.command.time_step;
  command_.ground_acceleration = loading.command.ground_acceleration;
  command_.gravity = loading.command.gravity;
  command_.inputs = loading.command.inputs;
  command_.wants_tangent = false;
}

void Corrector::ask_structure(State& state, bool final) {
  command_.motion = state.motion;
  command_.final = final;
  equation_.structure->ask(command_);
  answer_ = &equation_.structure->answer();
  state.restoring_force = answer_->force;
}

void Corrector::shift_linearly(std::span<const double> displacement, State& state) const {
  add_scaled(1.0, displacement, state.motion.displacement);
  rule_.derivatives.stiffness.add_product(displacement, state.restoring_force);
}

void Corrector::find_residual(State& state) {
  equation_.damping.multiply(state.motion.velocity, state.damping_force);
  const double weight = 1.0 - rule_.alpha_f;
  for (std::size_t i = 0; i < residual_.size(); ++i) {
    residual_[i] =
        carried_[i] + weight * (state.damping_force[i] + state.restoring_force[i] - state.load[i]);
  }
  weighted_mass_.add_product(state.motion.acceleration, residual_);
}

void Corrector::find_step(LinearSolver& solver) {
  for (std::size_t i = 0; i < moving_.size(); ++i) step_[i] = -residual_[moving_[i]];
  solver.solve(step_);
}

LinearSolver& Corrector::standing_solver() {
  if (!softened_) return *solver_;
  const SoftenedSolver::Change change = softened_->soften(equation_.softening());
  if (change == SoftenedSolver::Change::unusable) return *solver_;
  if (change == SoftenedSolver::Change::some) anderson_->clear();
  return *softened_;
}

void Corrector::move(double share, Motion& motion) const {
  for (std::size_t i = 0; i < moving_.size(); ++i) {
    const int dof = moving_[i];
    const double change = share * step_[i];
    motion.displacement[dof] += rule_.gain.displacement[dof] * change;
    motion.velocity[dof] += rule_.gain.velocity[dof] * change;
    motion.acceleration[dof] += rule_.gain.acceleration[dof] * change;
  }
}

double Corrector::slope() const {
  double sum = 0.0;
  for (std::size_t i = 0; i < moving_.size(); ++i) sum += step_[i] * residual_[moving_[i]];
  return sum;
}

void Corrector::correct_linearly(State& state) {
  find_residual(state);
  find_step(*solver_);
  move(1.0, state.motion);
  force_gain_.add_product(step_, state.restoring_force);
  equation_.damping.multiply(state.motion.velocity, state.damping_force);
}

double Corrector::relative_residual(State& state) {
  find_residual(state);
  double scale = state.force_scale;
  for (std::size_t i = 0; i < residual_.size(); ++i) {
    // Forces that cancel within the structure are unseen, but their rounding is not.
    const double cancelled = 1e-4 * std::abs(diagonal_stiffness_[i] * state.motion.displacement[i]);
    scale = std::max({scale, cancelled, std::abs(state.restoring_force[i]), std::abs(state.load[i]),
                      std::abs(state.damping_force[i])});
  }
  for (const auto& [row, column, mass] : rule_.derivatives.mass.entries()) {
    scale = std::max(scale, std::abs(mass * state.motion.acceleration[column]));
  }
  double largest = 0.0;
  for (const int dof : balanced_) {
    if (!std::isfinite(residual_[dof])) give_up(0);
    largest = std::max(largest, std::abs(residual_[dof]));
  }
  state.force_scale = scale;
  return largest == 0.0 ? 0.0 : largest / scale;
}

void Corrector::give_up(int trials) const {
  if (!all_finite(residual_)) {
    throw Error(ErrorKind::numerical, "The iteration diverged. Take a smaller step.");
  }
  const int worst =
      *std::ranges::max_element(balanced_, {}, [&](int dof) { return std::abs(residual_[dof]); });
  throw Error(
      ErrorKind::numerical,
      "No equilibrium after {} iterations: {} is still out of balance by {:.4g} (N or N m). "
      "Take smaller steps, and check that the structure can carry its load.",
      trials, equation_.dof_name(worst), std::abs(residual_[worst]));
}

// Newton's method with the declared derivatives, which are factored already, sped up by Anderson's.
// Only if that is slow does it ask for tangents.
void Corrector::iterate(State& state, Convergence convergence) {
  const int trials_before_tangent =
      (command_.stage == Stage::statics ? 2 : 6) + (softened_ ? 10 : 0);
  if (!anderson_) anderson_.emplace(moving_.size(), std::min(moving_.size(), anderson_depth));
  anderson_->clear();
  std::ranges::fill(unknowns_, 0.0);
  ConvergenceTest test(convergence);
  const double settled_scale = state.force_scale;
  LineSearch search;
  const auto move_by = [&](double share) {
    move(share, state.motion);
    add_scaled(share, step_, unknowns_);
  };
  while (true) {
    command_.wants_tangent = test.trials() >= trials_before_tangent;
    ask_structure(state, /*final=*/false);
    // A wild trial's forces must not make a later residual look small.
    state.force_scale = settled_scale;
    if (test.passes(relative_residual(state))) return;
    if (test.has_run_out()) give_up(test.trials());

    if (const std::optional<double> share = search.next_move(slope())) {
      move_by(*share);
      continue;
    }

    const bool has_tangent = command_.wants_tangent && answer_->tangent.stiffness.rows() > 0;
    if (const auto tangent = has_tangent ? factor(answer_->tangent) : nullptr) {
      find_step(*tangent);
      anderson_->clear();
    } else {
      find_step(standing_solver());
      anderson_->improve(unknowns_, step_);
    }
    if (!(slope() < 0.0)) find_step(*solver_);
    search = LineSearch(slope());
    move_by(1.0);
  }
}

}  // namespace seam
