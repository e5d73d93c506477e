#include "coordinator/stages.hpp"

#include <spdlog/spdlog.h>

#include "coordinator/dynamic_loads.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace seam {
namespace {

/// A specimen's force is noisy, and it nears equilibrium by many cautious moves.
constexpr Convergence specimen_convergence{.tolerance = 1e-3, .most_iterations = 500};

/// A static stage's imposed displacements, step by step.
class ImposedPath {
 public:
  ImposedPath(const StaticStage& stage, Vector start) : stage_(stage), start_(std::move(start)) {
    for (std::size_t leg = 0; leg < stage.legs(); ++leg)
      ends_.push_back(ends_.back() + stage.steps_in(leg, start_));
  }

  std::int64_t steps() const { return ends_.back(); }

  void fill(std::int64_t step, Vector& displacement) const {
    const std::size_t leg = std::ranges::lower_bound(ends_, step) - ends_.begin() - 1;
    const double share =
        static_cast<double>(step - ends_[leg]) / static_cast<double>(ends_[leg + 1] - ends_[leg]);
    for (const auto& imposed : stage_.imposed) {
      displacement[imposed.dof] =
          std::lerp(StaticStage::start_of(imposed, leg, start_), imposed.path[leg], share);
    }
  }

 private:
  const StaticStage& stage_;
  Vector start_;
  std::vector<std::int64_t> ends_ = {0};
};

}  // namespace

Vector weight_of_masses(const Experiment& experiment, const Vector3& gravity) {
  Vector weight = experiment.masses;
  for (std::size_t i = 0; i < weight.size(); ++i) {
    const Dof dof = experiment.layout.dofs()[i];
    weight[i] *= is_rotation(dof) ? 0.0 : gravity[axis_of(dof)];
  }
  return weight;
}

Stages::Stages(const Structure& structure)
    : structure_(structure),
      experiment_(structure.experiment()),
      zigzag_(structure.assembly()),
      state_(State::at_rest(experiment_.layout.size())),
      loading_{{.stage = Stage::statics, .motion = state_.motion}, state_.load},
      held_load_(state_.load) {
  if (!experiment_.stages.empty()) prepare_statics();
  if (experiment_.analysis.is_dynamic()) prepare_dynamics();
}

void Stages::prepare_statics() {
  Equation equation = structure_.equation();
  equation.imposed = equation.free_dofs();
  at_rest_.emplace(equation, Convergence{});
  const Convergence usual =
      structure_.assembly().describe().can_revert ? Convergence{} : specimen_convergence;
  for (const StaticStage& stage : experiment_.stages) {
    equation.imposed.clear();
    for (const auto& imposed : stage.imposed) equation.imposed.push_back(imposed.dof);
    statics_.emplace_back(equation,
                          Convergence{stage.tolerance.value_or(usual.tolerance),
                                      stage.most_iterations.value_or(usual.most_iterations)});
  }
}

void Stages::prepare_dynamics() {
  const Analysis& analysis = experiment_.analysis;
  dynamics_.emplace(structure_.equation(), analysis.scheme, analysis.step, analysis.convergence);
  start_.emplace(structure_.equation(),
                 analysis.scheme.iterates ? std::optional(analysis.convergence) : std::nullopt);
  for (const int dof : start_->followers()) {
    if (experiment_.initial_displacement[dof] == 0.0 && experiment_.initial_velocity[dof] == 0.0)
      continue;
    throw Error(
        ErrorKind::input,
        "{}: {} has no mass, so its starting motion follows from the other DOFs'. Remove its "
        "initial displacement and velocity, or give it a mass.",
        experiment_.file.string(), experiment_.layout.label(dof, ' '));
  }
}

template <typename Load>
void Stages::run(Integrator& integrator, const Equation& equation, std::int64_t first,
                 std::int64_t last, Load load) {
  Assembly& assembly = structure_.assembly();
  run_steps(
      integrator, assembly, state_, first, last,
      [&](std::int64_t step) -> const Loading& {
        step_ = step;
        load(step);
        const auto outputs =
            has_outputs_ ? std::span(assembly.outputs()) : std::span<const double>();
        structure_.inputs().fill(loading_.command.time, outputs, loading_.command.inputs);
        if (before_step_) before_step_(loading_.command);
        return loading_;
      },
      [&](std::int64_t step) {
        has_outputs_ = true;
        check_bounds();
        const Step done{stage_, step, last_step_, loading_, state_, equation, assembly};
        zigzag_.observe(done);
        for (Observer* observer : observers_) observer->observe(done);
        if (interrupted()) throw Error(ErrorKind::interrupted, "The user stopped the run.");
      });
}

void Stages::check_bounds() const {
  const Motion& motion = state_.motion;
  const double limit = experiment_.analysis.displacement_limit;
  for (std::size_t i = 0; i < motion.displacement.size(); ++i) {
    if (std::abs(motion.displacement[i]) <= limit && std::isfinite(motion.acceleration[i]))
      continue;
    throw Error(ErrorKind::numerical,
                "The run diverged: {} reached {:.4g}, past the displacement_limit of {:g}. Take a "
                "smaller step, and check that no substructure is stiffer than it declares.",
                experiment_.layout.label(i, ' '), motion.displacement[i], limit);
  }
}

void Stages::run_static(std::size_t index) {
  const StaticStage& stage = experiment_.stages[index];
  const ImposedPath path(stage, state_.motion.displacement);
  stage_ = static_cast<int>(index) + 1;
  last_step_ = path.steps();
  spdlog::debug("Static stage '{}': {} steps.", stage.name, path.steps());
  if (index == 0) run(at_rest_->integrator, at_rest_->equation, 0, 0, [](std::int64_t) {});

  // The load starts from what the structure carries now, so that a preload, or the reaction of a
  // DOF that is no longer imposed, fades and does not jump.
  Vector first_load = state_.restoring_force;
  for (const auto& imposed : stage.imposed) first_load[imposed.dof] = held_load_[imposed.dof];
  add_scaled(1.0, stage.load, held_load_);
  if (stage.gravity) add_scaled(1.0, weight_of_masses(experiment_, *stage.gravity), held_load_);
  state_.force_scale = std::max(state_.force_scale, largest_magnitude(held_load_));

  run(statics_[index].integrator, statics_[index].equation, 1, path.steps(),
      [&](std::int64_t step) {
        const double share = static_cast<double>(step) / static_cast<double>(path.steps());
        for (std::size_t i = 0; i < held_load_.size(); ++i) {
          loading_.load[i] = std::lerp(first_load[i], held_load_[i], share);
        }
        for (std::size_t axis = 0; stage.gravity && axis < 3; ++axis) {
          loading_.command.gravity[axis] = share * (*stage.gravity)[axis];
        }
        path.fill(step, loading_.command.motion.displacement);
      });
}

void Stages::run_dynamic() {
  stage_ = 0;
  last_step_ = experiment_.analysis.steps;
  const DynamicLoads loads(experiment_, held_load_);
  const auto load = [&](std::int64_t step) { loads.fill(step, loading_); };
  run(*start_, structure_.equation(), 0, 0, load);
  const bool may_iterate =
      iterates_on_demand(experiment_.analysis, structure_.assembly().describe());
  try {
    run(*dynamics_, structure_.equation(), 1, last_step_, [&](std::int64_t step) {
      load(step);
      if (may_iterate) choose_kind_of_step();
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::numerical || !iterates_for_zigzag_) throw;
    throw Error(error.kind(),
                "{} The step iterated because a force zigzags. A force that jumps, as sign(v) "
                "does, has no equilibrium: smooth it, or accept its zigzag with integrator = "
                "\"alpha-os\".",
                error.what());
  }
}

void Stages::choose_kind_of_step() {
  iterates_for_zigzag_ = zigzag_.calls_for_iteration();
  dynamics_->set_iterating(iterates_for_zigzag_);
  if (iterates_for_zigzag_) ++steps_iterated_for_zigzag_;
}

void Stages::add_remarks(Remarks& remarks) const {
  const bool has_iterated = steps_iterated_for_zigzag_ > 0;
  if (has_iterated) remarks.figures.emplace_back("iterated_steps", steps_iterated_for_zigzag_);
  zigzag_.add_warning(has_iterated || experiment_.analysis.scheme.iterates, remarks);
}

void Stages::go_on_from(const FinalState& earlier) {
  has_passed_statics_ = true;
  held_load_ = earlier.held_load;
  loading_.command.gravity = earlier.gravity;
  state_.motion.displacement = earlier.displacement;
  // A real-time rig has come to rest since, and cannot jump to a speed.
  if (!structure_.assembly().describe().is_real_time) state_.motion.velocity = earlier.velocity;
}

void Stages::run_statics(const std::vector<Observer*>& observers) {
  observers_ = observers;
  if (has_passed_statics_) return;
  for (std::size_t i = 0; i < statics_.size(); ++i) run_static(i);
  has_passed_statics_ = true;
  add_scaled(1.0, experiment_.initial_displacement, state_.motion.displacement);
  state_.motion.velocity = experiment_.initial_velocity;
}

void Stages::run(const std::vector<Observer*>& observers,
                 const std::function<void(const Command&)>& before_step) {
  before_step_ = before_step;
  run_statics(observers);
  if (dynamics_) run_dynamic();
}

std::string Stages::position() const { return position_of(experiment_, stage_, step_); }

bool iterates_on_demand(const Analysis& analysis, const Description& whole) {
  return !analysis.is_integrator_named && whole.can_revert && !analysis.real_time;
}

std::string position_of(const Experiment& experiment, int stage, std::int64_t step) {
  if (stage == 0)
    return fmt::format("step {} (t = {:.10g} s)", step, experiment.analysis.time(step));
  return fmt::format("step {} of the static stage '{}'", step,
                     experiment.stages.at(stage - 1).name);
}

}  // namespace seam
