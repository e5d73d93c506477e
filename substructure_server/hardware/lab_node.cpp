#include "substructure_server/hardware/lab_node.hpp"

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/names.hpp"
#include "core/signals/drift_free.hpp"
#include "substructure_server/coordinator_watcher.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"
#include "substructure_server/hardware/simulated_rig.hpp"
#include "substructure_server/udp.hpp"

namespace seam::lab {
namespace {

/// The least; a long way takes longer, at the actuators' speeds.
double step_duration_of(const LabSettings& settings) {
  const MotionSettings& motion = settings.motion;
  if (!settings.runs_on_wall_time() || motion.mode == MotionSettings::Mode::real_time) return 0.0;
  const double ramp = std::max(motion.ramp_time, settings.controller.tick);
  if (motion.mode == MotionSettings::Mode::continuous) return ramp;
  return ramp + motion.hold_time + motion.readings * settings.controller.tick +
         (settings.trigger ? settings.trigger->wait : 0.0);
}

Description description_of(const LabSettings& settings) {
  const bool is_simulated = settings.controller.is_simulated();
  Description description{.kind = is_simulated ? "simulated rig" : "laboratory rig",
                          .points = settings.points,
                          .needs_ground_motion = settings.table.has_value(),
                          .measures_motion = true,
                          .is_hardware = true,
                          .is_real_time = settings.motion.mode == MotionSettings::Mode::real_time,
                          .is_simulated = is_simulated,
                          .can_rehearse = settings.model != nullptr,
                          .can_rehearse_motion = true,
                          .limits = Gauges(settings).names(),
                          .step_duration = step_duration_of(settings)};
  for (const SignalChannel& input : settings.channels.inputs) {
    description.inputs.push_back({input.name, input.unit, input.resting_value});
  }
  description.inputs.insert(description.inputs.end(), settings.load_inputs.begin(),
                            settings.load_inputs.end());
  for (const SignalChannel& output : settings.channels.outputs)
    description.outputs.push_back({output.name, output.unit});
  for (const Actuator& actuator : settings.channels.actuators) {
    description.outputs.push_back({actuator.name + "_extension", actuator.displacement_unit()});
    description.outputs.push_back({actuator.name + "_load", actuator.force_unit()});
  }
  return description;
}

/// A specimen that resists nothing.
class NoSpecimen final : public LocalSubstructure {
 public:
  explicit NoSpecimen(const std::vector<Point>& points) : LocalSubstructure({.points = points}) {}

  Declaration start(const Setup&) override { return {}; }
  void commit(const Motion&) override {}

 private:
  void respond(const Command&, Answer&) override {}
};

/// The same rig in simulation, with no limits to stop it from showing what it would need.
std::shared_ptr<Laboratory> rehearsal_of(const Laboratory& real, bool motion_alone) {
  LabSettings settings = real.settings();
  if (motion_alone)
    settings.model = [points = settings.points] { return std::make_unique<NoSpecimen>(points); };
  if (!settings.model)
    throw Error(ErrorKind::input, "To rehearse, its node file needs a model of the specimen.");
  settings.controller.protocol = "simulated";
  settings.simulation.arms_itself = true;
  settings.simulation.keeps_wall_time = false;
  settings.log_folder.clear();
  settings.trigger.reset();
  for (Actuator& actuator : settings.channels.actuators) actuator.limits = {};
  for (SignalChannel& output : settings.channels.outputs) output.range = {};
  return LabFactory::of(std::move(settings)).laboratory;
}

/// 1 at each DOF that an actuator in displacement control follows, and 0 at the others.
Vector followed_dofs(const LabSettings& settings) {
  Kinematics kinematics = settings.kinematics;
  Vector followed(dofs_of(settings.points).size());
  for (std::size_t dof = 0; dof < followed.size(); ++dof) {
    Motion moving = Motion::at_rest(followed.size());
    Motion actuators = Motion::at_rest(settings.channels.actuators.size());
    moving.velocity[dof] = 1.0;
    kinematics.to_actuators(moving, actuators);
    for (std::size_t i = 0; i < actuators.velocity.size(); ++i) {
      if (!settings.channels.actuators[i].controls_force && actuators.velocity[i] != 0.0)
        followed[dof] = 1.0;
    }
  }
  return followed;
}

class LabNode final : public LocalSubstructure, public CoordinatorWatcher {
 public:
  explicit LabNode(std::shared_ptr<Laboratory> laboratory)
      : LocalSubstructure(description_of(laboratory->settings())),
        real_(std::move(laboratory)),
        settings_(real_->settings()),
        kinematics_(settings_.kinematics),
        dofs_(dofs_of(settings_.points)),
        followed_(followed_dofs(settings_)),
        actuators_(Motion::at_rest(settings_.channels.actuators.size())),
        ground_(dofs_.size(), DriftFreeIntegral(settings_.table ? settings_.table->corner : 0.0)),
        last_ground_(dofs_.size()),
        base_(Motion::at_rest(dofs_.size())) {}

  ~LabNode() override { stop(); }

  Declaration start(const Setup& setup) override {
    if (describe().is_real_time) ticks_in_step(setup.step, settings_.controller.tick);
    const Declaration declared = declare(setup.step);
    Motion present = base_;
    if (!setup.present_displacement.empty()) present.displacement = setup.present_displacement;
    kinematics_.to_actuators(present, actuators_);
    for (std::size_t i = 0; i < actuators_.displacement.size(); ++i) {
      if (settings_.channels.actuators[i].controls_force) actuators_.displacement[i] = 0.0;
    }
    auto laboratory = setup.rehearsal ? rehearsal_of(*real_, setup.motion_alone) : real_;
    laboratory->begin_run(setup.run_id, setup.step, actuators_.displacement);
    laboratory_ = std::move(laboratory);
    if (setup.resumed_after) laboratory_->resume_run(*setup.resumed_after);
    return declared;
  }

  void commit(const Motion&) override {}

  Remarks stop() override {
    if (!laboratory_) return {};
    const Channels with_real_limits = real_->status().channels;
    Remarks remarks = std::exchange(laboratory_, nullptr)->end_run(with_real_limits, was_cut_off_);
    remarks.warnings.insert(remarks.warnings.end(), warnings_.begin(), warnings_.end());
    return remarks;
  }

  void coordinator_left() override {
    if (laboratory_) laboratory_->note_link(/*is_up=*/false);
  }
  void coordinator_returned() override {
    if (laboratory_) laboratory_->note_link(/*is_up=*/true);
  }
  bool awaits_coordinator() override { return !laboratory_ || laboratory_->run_may_go_on(); }
  std::string hold_reason() const override {
    const Laboratory::Status status = laboratory_ ? laboratory_->status() : Laboratory::Status{};
    return status.state == Laboratory::State::holding ? status.reason : "";
  }
  void cut_off() override { was_cut_off_ = true; }

 private:
  Declaration declare(double step) {
    const std::unique_ptr<Substructure> model = settings_.model ? settings_.model() : nullptr;
    Declaration declared = model ? model->start({step}) : Declaration{};
    if (model && model->describe().needs_ground_motion && !settings_.table) {
      warnings_.emplace_back(
          "Its model has mass, on which only a shaking table would let the ground motion act.");
    }
    if (!describe().is_real_time) {
      if (!declared.step.damping.is_zero()) {
        warnings_.emplace_back(
            "Its model has viscous damping, which a slow test leaves out. Test it in real time, or "
            "add a dashpot beside it.");
      }
      declared = {{declared.in_slow_motion().stiffness}};
    }
    // The force does not follow a command that the rig does not follow.
    const SparseMatrix kept = SparseMatrix::diagonal(followed_);
    for (const auto matrix : {&Matrices::stiffness, &Matrices::damping, &Matrices::mass}) {
      SparseMatrix& own = declared.step.*matrix;
      if ((settings_.declared.*matrix).rows() > 0) own = settings_.declared.*matrix;
      if (own.rows() > 0) own = kept * own * kept;
    }
    return declared;
  }

  /// A shaking table moves by the ground's motion too.
  void move_ground(const Command& command) {
    for (std::size_t i = 0; i < dofs_.size(); ++i) {
      const double acceleration = command.ground_acceleration[axis_of(dofs_[i])];
      ground_[i].advance((std::exchange(last_ground_[i], acceleration) + acceleration) / 2.0,
                         command.time_step);
      base_.displacement[i] = ground_[i].displacement();
      base_.velocity[i] = ground_[i].velocity();
      base_.acceleration[i] = ground_[i].acceleration(acceleration);
    }
  }

  void set_goal(const Command& command) {
    absolute_ = command.motion;
    add_motion(1.0, absolute_);
    kinematics_.to_actuators(absolute_, actuators_);
    goal_.target.actuators = actuators_.displacement;
    goal_.velocity = actuators_.velocity;
    goal_.acceleration = actuators_.acceleration;
    goal_.target.inputs.assign(command.inputs.begin(),
                               command.inputs.begin() + std::ssize(settings_.channels.inputs));
    for (std::size_t i = 0; i < settings_.channels.actuators.size(); ++i) {
      const Actuator& actuator = settings_.channels.actuators[i];
      if (!actuator.controls_force) continue;
      goal_.target.actuators[i] =
          actuator.load_input ? command.inputs[*actuator.load_input] : actuator.load;
      goal_.velocity[i] = goal_.acceleration[i] = 0.0;
    }
  }

  void add_motion(double factor, Motion& motion) const {
    for (const auto part : {&Motion::displacement, &Motion::velocity, &Motion::acceleration}) {
      add_scaled(factor, base_.*part, motion.*part);
    }
  }

  void respond(const Command& command, Answer& answer) override {
    if (!command.final)
      throw Error(ErrorKind::safety, "A specimen cannot take a trial that is not final.");
    for (std::size_t i = 0; i < dofs_.size(); ++i) {
      if (followed_[i] != 0.0 || command.motion.displacement[i] == 0.0) continue;
      throw Error(ErrorKind::input,
                  "The rig is in force control at {}, and cannot follow a displacement there. "
                  "Leave it out with the substructure's dofs = [...].",
                  name_of(dofs_[i]));
    }
    if (settings_.table) move_ground(command);
    set_goal(command);
    const Arrival& arrival = laboratory_->step(goal_, command);
    const Reading& reading = arrival.reading;
    if (laboratory_ == real_) answer.nearness = arrival.nearness;  // A rehearsal has no limits.

    actuators_.displacement = reading.displacement;
    actuators_.velocity = arrival.velocity;
    actuators_.acceleration = arrival.acceleration;
    answer.measured = absolute_;
    kinematics_.to_interface(actuators_, answer.measured);
    kinematics_.restoring_force(reading.force, answer.force);
    for (std::size_t i = 0; settings_.table && i < dofs_.size(); ++i) {
      const std::vector<std::size_t>& accelerometers = settings_.table->accelerometers;
      if (!accelerometers.empty())
        answer.measured.acceleration[i] = reading.outputs[accelerometers[i]];
      answer.force[i] -= settings_.table->fixture_mass * answer.measured.acceleration[i];
    }
    add_motion(-1.0, answer.measured);

    auto output = std::ranges::copy(reading.outputs, answer.outputs.begin()).out;
    for (std::size_t i = 0; i < reading.force.size(); ++i) {
      *output++ = reading.displacement[i];
      *output++ = reading.force[i];
    }
  }

  std::shared_ptr<Laboratory> real_;
  const LabSettings& settings_;
  std::shared_ptr<Laboratory> laboratory_;  // While a run has it: the real one, or a rehearsal's.
  Kinematics kinematics_;
  std::vector<Dof> dofs_;
  Vector followed_;
  std::vector<std::string> warnings_;
  bool was_cut_off_ = false;
  Motion actuators_;
  Goal goal_;

  std::vector<DriftFreeIntegral> ground_;
  Vector last_ground_;
  Motion base_;
  Motion absolute_;
};

StepTrigger trigger_to(const Address& address) {
  return [address](std::int64_t step, double time) {
    UdpSocket(address, UdpSocket::Role::client).send(fmt::format("step {} time {}\n", step, time));
  };
}

}  // namespace

LabFactory LabFactory::of(LabSettings settings) {
  ControllerFactory connect = connect_to_simulated_rig(settings);
  if (const auto adapter = find_name(names_of(adapters()), settings.controller.protocol)) {
    connect = [settings, adapter] { return adapters()[*adapter].connect(settings); };
  }
  const StepTrigger trigger =
      settings.trigger ? trigger_to(settings.trigger->address) : StepTrigger();
  return {std::make_shared<Laboratory>(std::move(settings), std::move(connect), trigger)};
}

std::unique_ptr<Substructure> LabFactory::operator()() const {
  return std::make_unique<LabNode>(laboratory);
}

}  // namespace seam::lab
