#include "numerical_client/opensees/opensees_node.hpp"

#include <utility>

#include "core/dynamics/vectors.hpp"
#include "numerical_client/opensees/linearisation.hpp"

namespace seam::opensees {
namespace {

/// Stands in where a run has no dynamic stage.
constexpr double nominal_step = 0.01;
/// As a share of the displacement: a hundred times what the springs' rounding moves an iteration.
constexpr double nearby = 3e-8;

Vector difference(const Motion& motion, const Motion& other, std::size_t quantity) {
  Vector values = motion.*quantities[quantity];
  add_scaled(-1.0, other.*quantities[quantity], values);
  return values;
}

/// OpenSees can only commit, so a trial runs in a fork, and the commit solves once more. A final
/// trial needs neither: it is the step.
///
/// The integrator then corrects the motion by some e, which inner masses must follow, or a stiff
/// one is counted twice and diverges. It would have moved the inner DOFs by d = (influence) e, and
/// their rates by 2 d / dt and 4 d / dt^2. The next step sees these only through Newmark's
/// predictors, which a change of velocity by 4 d / dt moves just as far. So that kick stands for
/// the second solution: exactly if the model is linear, and otherwise as closely as the
/// integrator's own correction, with no reversal for a hysteretic material to remember.
class OpenSeesNode final : public Substructure {
 public:
  explicit OpenSeesNode(std::shared_ptr<const NodeFile> file)
      : file_(std::move(file)),
        opensees_(*file_),
        model_(Model::survey(opensees_, *file_)),
        weight_in_script_(file_->weight_in_script.value_or(model_.has_loads)),
        correction_(Motion::at_rest(model_.interface.size())) {
    description_ = {.kind = "opensees",
                    .own_mass = model_.mass,
                    .needs_ground_motion = model_.mass != Vector3{},
                    .can_revert = true,
                    .can_reset = true};
    for (const auto& [point, node] : file_->points) description_.points.push_back(point);
    for (const NodeFile::Output& output : file_->outputs) {
      description_.outputs.push_back({output.name, si_unit(output.unit.dimension)});
    }
  }

  const Description& describe() const override { return description_; }

  Declaration start(const Setup& setup) override {
    const double step = setup.step > 0.0 ? setup.step : nominal_step;
    stepper_.emplace(opensees_, *file_, model_,
                     Linearisation::choose_springs(opensees_, *file_, model_, step));
    linear_ = Linearisation::find(opensees_, model_, *stepper_, step);
    stepper_->allow_kicks(linear_.reached);
    find_preload();
    stepper_->mark();
    if (!linear_.has_inner_dynamics) return {linear_.step};
    return {setup.step > 0.0 ? linear_.step : linear_.slow, linear_.slow};
  }

  void ask(const Command& command) override {
    if (has_stepped_) {
      throw Error(ErrorKind::input, "A trial followed one that was marked as final.");
    }
    command_ = &command;
    // The start of a dynamic stage is solved twice, like any static step: it comes once.
    has_stepped_ = command.final && command.time_step > 0.0;
    is_nearby_ = !command.final && lies_near_solved_trial(command);
    if (is_nearby_) return;
    if (!has_stepped_) stepper_->mark();
    begin(command.motion);
  }

  const Answer& answer() override {
    if (is_nearby_) return extrapolate();
    stepper_->finish();
    const Stepper::State& state = stepper_->state();
    answer_.force = state.force;
    answer_.outputs = state.outputs;
    allow_for_springs(state.shortfall);
    if (!has_stepped_) stepper_->undo();
    if (is_dynamic_start()) add_starting_forces();
    if (has_stepped_ && !kick_.empty()) anticipate_correction();

    const Vector3& gravity = command_->gravity;
    const double share = std::min(std::sqrt(dot(gravity, gravity)) / standard_gravity, 1.0);
    add_scaled(share - 1.0, preload_, answer_.force);
    if (!has_stepped_) solved_trial_ = {*command_, answer_.force};
    return answer_;
  }

  void commit(const Motion& motion) override {
    for (std::size_t axis = 0; axis < 3; ++axis) felt_gravity_[axis] += command_->gravity[axis];
    if (!std::exchange(has_stepped_, false)) {
      begin(motion);
      stepper_->finish();
    }
    solved_trial_.reset();
    kick_.clear();
    if (linear_.has_inner_dynamics && target_.time_step > 0.0) prepare_kick(motion);
    if (is_dynamic_start()) set_starting_rates(motion);
  }

  void reset() override {
    stepper_->undo();
    stepper_->mark();
    has_stepped_ = false;
    solved_trial_.reset();
    kick_.clear();
  }

  Remarks stop() override {
    Remarks remarks;
    if (model_.has_idle_loads) {
      remarks.warnings.emplace_back(
          "The script defines a pattern after its last analysis. Those loads did not act.");
    }
    if (command_ && felt_gravity_ == Vector3{} && largest_magnitude(preload_) > 0.0) {
      remarks.warnings.push_back(fmt::format(
          "The script's loads press on the interface with up to {:.4g} (N or N m), which the rest "
          "of the structure did not feel. A stage with gravity passes them on.",
          largest_magnitude(preload_)));
    }
    for (std::size_t axis = model_.dimensions; axis < 3; ++axis) {
      if (felt_gravity_[axis] == 0.0 || weight_in_script_ || model_.mass == Vector3{}) continue;
      remarks.warnings.push_back(
          fmt::format("Gravity acts along {}, which the model lacks, so its masses had no weight.",
                      "xyz"[axis]));
    }
    return remarks;
  }

 private:
  struct Trial {
    Command command;
    Vector force;
  };

  bool is_dynamic_start() const {
    return command_->stage == Stage::dynamics && command_->time_step == 0.0;
  }

  // An iteration's last trials differ by little more than the springs' rounding, which would keep
  // it from converging. Answered by the declared matrices, they are smooth, and need no fork.
  bool lies_near_solved_trial(const Command& command) const {
    if (!solved_trial_) return false;
    const Command& solved = solved_trial_->command;
    if (command.stage != solved.stage || command.time_step != solved.time_step ||
        command.ground_acceleration != solved.ground_acceleration ||
        command.gravity != solved.gravity) {
      return false;
    }
    const double reach = nearby * std::max(largest_magnitude(solved.motion.displacement),
                                           largest_magnitude(stepper_->origin()));
    for (std::size_t which = 0; which < quantities.size(); ++which) {
      const bool may_differ = which == 0 || command.time_step > 0.0;
      const double limit = may_differ ? reach * rate_of(which, command.time_step) : 0.0;
      if (largest_magnitude(difference(command.motion, solved.motion, which)) > limit) return false;
    }
    return true;
  }

  const Answer& extrapolate() {
    const Matrices& matrices = command_->time_step > 0.0 ? linear_.step : linear_.slow;
    answer_.force = solved_trial_->force;
    for (std::size_t which = 0; which < quantities.size(); ++which) {
      (matrices.*derivatives[which])
          .add_product(difference(command_->motion, solved_trial_->command.motion, which),
                       answer_.force);
    }
    return answer_;
  }

  /// What the script's loads leave at the interface, unless it is only the rest of an iteration.
  void find_preload() {
    preload_ = stepper_->state().force;
    const Vector stiffness = linear_.slow.stiffness.diagonal();
    for (std::size_t i = 0; i < preload_.size(); ++i) {
      if (std::abs(preload_[i]) < std::abs(stiffness[i]) * file_->tolerance) preload_[i] = 0.0;
    }
  }

  void begin(const Motion& motion) {
    target_.motion = motion;
    target_.time_step = command_->time_step;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      target_.ground_acceleration[axis] =
          (target_.time_step > 0.0 ? command_->ground_acceleration[axis] : 0.0) -
          (weight_in_script_ ? 0.0 : command_->gravity[axis]);
    }
    stepper_->begin(target_, kick_);
  }

  void allow_for_springs(const Vector& shortfall) {
    if (effective_step_ != command_->time_step) {
      effective_step_ = command_->time_step;
      effective_ = effective_stiffness(*effective_step_ > 0.0 ? linear_.step : linear_.slow,
                                       *effective_step_);
    }
    effective_.add_product(shortfall, answer_.force);
  }

  double ground_along(std::size_t dof) const {
    const int axis = model_.dofs[dof].axis;
    return axis < 0 ? 0.0 : command_->ground_acceleration[axis];
  }

  void add_starting_forces() {
    Vector absolute = command_->motion.acceleration;
    for (std::size_t i = 0; i < absolute.size(); ++i)
      absolute[i] += ground_along(model_.interface[i]);
    linear_.step.mass.add_product(absolute, answer_.force);
    linear_.step.damping.add_product(command_->motion.velocity, answer_.force);
  }

  // Inner DOFs are in static balance, so they follow the interface and have no absolute
  // acceleration.
  void set_starting_rates(const Motion& motion) {
    Vector velocities(model_.dofs.size());
    for (std::size_t i = 0; i < motion.velocity.size(); ++i) {
      add_scaled(motion.velocity[i], linear_.statics[i].displacements, velocities);
    }
    Vector accelerations(model_.dofs.size());
    for (const std::size_t i : model_.inner)
      accelerations[i] = -ground_along(i) / file_->units.length;
    stepper_->set_rates(std::move(velocities), accelerations);
  }

  void prepare_kick(const Motion& corrected) {
    Vector force(model_.interface.size());
    for (std::size_t which = 0; which < quantities.size(); ++which) {
      const Vector& change = correction_.*quantities[which] =
                                 difference(corrected, target_.motion, which);
      (linear_.step.*derivatives[which]).add_product(change, force);
    }
    const double step = target_.time_step;
    kick_.assign(linear_.reached.size(), 0.0);
    for (std::size_t dof = 0; dof < force.size(); ++dof) {
      // The springs gave way in the step, and also while the influences were measured.
      const double lost = stepper_->state().shortfall[dof] + force[dof] / stepper_->springs()[dof];
      for (std::size_t which = 0; which < quantities.size(); ++which) {
        const double change = (correction_.*quantities[which])[dof] + rate_of(which, step) * lost;
        const Vector& influence = linear_.within_step[which][dof].displacements;
        for (std::size_t i = 0; i < kick_.size(); ++i) {
          kick_[i] += 4.0 / step * change * influence[linear_.reached[i]];
        }
      }
    }
  }

  // Without the correction to come, outputs near the interface would lack the inner masses'
  // inertia. The last step's correction is the best guess at it.
  void anticipate_correction() {
    for (std::size_t which = 0; which < quantities.size(); ++which) {
      for (std::size_t dof = 0; dof < model_.interface.size(); ++dof) {
        add_scaled((correction_.*quantities[which])[dof], linear_.within_step[which][dof].outputs,
                   answer_.outputs);
      }
    }
  }

  std::shared_ptr<const NodeFile> file_;
  Interpreter opensees_;
  Model model_;
  bool weight_in_script_;
  Description description_;
  std::optional<Stepper> stepper_;
  Linearisation linear_;
  Vector preload_;
  std::optional<double> effective_step_;
  SparseMatrix effective_;

  const Command* command_ = nullptr;
  Stepper::Target target_;
  Answer answer_;
  bool has_stepped_ = false;           // The last trial was final, and OpenSees has committed it.
  std::optional<Trial> solved_trial_;  // The last in this step that OpenSees solved.
  bool is_nearby_ = false;
  Motion correction_;
  Vector kick_;
  Vector3 felt_gravity_{};
};

}  // namespace
}  // namespace seam::opensees

namespace seam {

SubstructureFactory read_opensees_node(const Field& file) {
  const auto node = std::make_shared<const opensees::NodeFile>(opensees::NodeFile::read(file));
  return [node] { return std::make_unique<opensees::OpenSeesNode>(node); };
}

}  // namespace seam
