#include "substructure_server/hardware/simulated_rig.hpp"

#include <algorithm>
#include <numbers>

namespace seam::lab {
namespace {

constexpr double longest_step = 1e-3;
/// Against the clock, a command comes at any time within a tick.
constexpr int least_steps_a_wall_tick = 4;
/// After a longer silence the rig is at rest, and the time between need not be simulated.
constexpr double longest_catch_up = 1.0;

class SharedRig final : public Controller {
 public:
  explicit SharedRig(std::shared_ptr<SimulatedRig> rig) : rig_(std::move(rig)) {}

  void read(Reading& reading) override { rig_->read(reading); }
  void move(const Target& target, Reading& reading) override { rig_->move(target, reading); }

 private:
  std::shared_ptr<SimulatedRig> rig_;
};

}  // namespace

SimulatedRig::SimulatedRig(LabSettings settings, bool keeps_wall_time)
    : settings_(std::move(settings)),
      keeps_wall_time_(keeps_wall_time),
      steps_a_tick_(
          std::max(keeps_wall_time ? least_steps_a_wall_tick : 1,
                   static_cast<int>(std::ceil(settings_.controller.tick / longest_step - 1e-9)))),
      step_(settings_.controller.tick / steps_a_tick_),
      random_(settings_.simulation.seed),
      actuators_(Motion::at_rest(settings_.channels.actuators.size())),
      forces_(actuators_.displacement),
      specimen_(settings_.model()),
      command_{.motion = Motion::at_rest(dofs_of(settings_.points).size())},
      outputs_(settings_.channels.outputs.size()) {
  const SparseMatrix stiffness = specimen_->start({step_}).in_slow_motion().stiffness;
  for (const Signal& input : specimen_->describe().inputs)
    command_.inputs.push_back(input.default_value.value_or(0.0));
  for (std::size_t i = 0; i < forces_.size(); ++i) {
    Motion alone = Motion::at_rest(forces_.size());
    Motion interface = command_.motion;
    alone.velocity[i] = 1.0;
    settings_.kinematics.to_interface(alone, interface);
    Vector resisting(interface.velocity.size());
    stiffness.add_product(interface.velocity, resisting);
    settings_.kinematics.actuator_forces(resisting, alone.acceleration);
    stiffnesses_.push_back(alone.acceleration[i]);
  }

  Target resting = settings_.channels.blank_target();
  for (std::size_t i = 0; i < resting.inputs.size(); ++i)
    resting.inputs[i] = settings_.channels.inputs[i].resting_value;
  commands_.emplace_back(0.0, resting);
  load_specimen();
  command_.time_step = step_;
}

void SimulatedRig::move_actuator(std::size_t index, double set_point) {
  const Simulation& simulation = settings_.simulation;
  const double omega = 2.0 * std::numbers::pi * simulation.bandwidth;
  const double friction = 2.0 * simulation.damping_ratio * omega;
  double& x = actuators_.displacement[index];
  double& v = actuators_.velocity[index];
  const double first_velocity = v;
  // The trapezoidal rule, which is stable at any bandwidth.
  const double h = step_ / 2.0;
  const double mean_v = std::clamp(
      (v + h * omega * omega * (set_point - x)) / (1.0 + h * (friction + h * omega * omega)),
      -simulation.most_velocity, simulation.most_velocity);
  const double free_x = x + step_ * mean_v;
  x = std::clamp(free_x, -simulation.most_stroke, simulation.most_stroke);
  v = x == free_x
          ? std::clamp(2.0 * mean_v - v, -simulation.most_velocity, simulation.most_velocity)
          : 0.0;
  // The mean over the step. At an instant, it would mostly be the ripple of the set point's stairs.
  actuators_.acceleration[index] = (v - first_velocity) / step_;
}

void SimulatedRig::load_specimen() {
  const Channels& channels = settings_.channels;
  const Description& description = specimen_->describe();
  const Target& in_effect = commands_.front().second;
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    for (std::size_t j = 0; j < channels.inputs.size(); ++j) {
      if (channels.inputs[j].name == description.inputs[i].name)
        command_.inputs[i] = in_effect.inputs[j];
    }
  }
  command_.time = time();
  settings_.kinematics.to_interface(actuators_, command_.motion);
  specimen_->ask(command_);
  const Answer& answer = specimen_->answer();
  settings_.kinematics.actuator_forces(answer.force, forces_);
  for (std::size_t i = 0; i < description.outputs.size(); ++i) {
    for (std::size_t j = 0; j < channels.outputs.size(); ++j) {
      if (channels.outputs[j].name == description.outputs[i].name) outputs_[j] = answer.outputs[i];
    }
  }
  specimen_->commit(command_.motion);

  for (std::size_t i = 0; i < forces_.size(); ++i) {
    if (channels.actuators[i].controls_force && stiffnesses_[i] <= 0.0)
      forces_[i] = in_effect.actuators[i];
    if (!settings_.table) continue;
    forces_[i] += settings_.table->fixture_mass * actuators_.acceleration[i];
    if (!settings_.table->accelerometers.empty())
      outputs_[settings_.table->accelerometers[i]] = actuators_.acceleration[i];
  }
}

void SimulatedRig::advance() {
  const Simulation& simulation = settings_.simulation;
  const double dead_time = std::lerp(simulation.dead_time, simulation.last_dead_time,
                                     std::min(1.0, time() / simulation.drift_time));
  // A command that takes effect within this step counts for the part of it that is left.
  const auto share_of = [&](std::size_t command) {
    return command < commands_.size()
               ? std::clamp((time() + step_ - commands_[command].first - dead_time) / step_, 0.0,
                            1.0)
               : 0.0;
  };
  while (share_of(1) == 1.0) commands_.pop_front();
  const double share = share_of(1);
  for (std::size_t i = 0; i < forces_.size(); ++i) {
    double set_point = commands_[0].second.actuators[i];
    if (share > 0.0) set_point = std::lerp(set_point, commands_[1].second.actuators[i], share);
    if (settings_.channels.actuators[i].controls_force) {
      set_point = stiffnesses_[i] > 0.0
                      ? actuators_.displacement[i] + (set_point - forces_[i]) / stiffnesses_[i]
                      : 0.0;
    }
    move_actuator(i, set_point);
  }
  ++steps_;
  load_specimen();
}

void SimulatedRig::read(Reading& reading) {
  std::int64_t steps = steps_a_tick_;
  if (keeps_wall_time_) {
    const double behind = seconds_between(epoch_, now()) - time();
    if (behind > longest_catch_up) epoch_ = after(epoch_, behind - longest_catch_up);
    steps = std::llround(std::min(behind, longest_catch_up) / step_);
  }
  for (; steps > 0; --steps) advance();

  const Simulation& simulation = settings_.simulation;
  for (std::size_t i = 0; i < forces_.size(); ++i) {
    reading.displacement[i] = simulation.position + actuators_.displacement[i] +
                              simulation.displacement_noise * random_.normal();
    reading.force[i] = forces_[i] + simulation.force_noise * random_.normal();
  }
  reading.outputs = outputs_;
  settings_.channels.convert(Channels::Into::controller, reading);
}

void SimulatedRig::move(const Target& target, Reading& reading) {
  read(reading);
  Target& queued = commands_.emplace_back(time(), target).second;
  settings_.channels.convert(Channels::Into::si, queued);
  for (std::size_t i = 0; i < forces_.size(); ++i) {
    if (!settings_.channels.actuators[i].controls_force)
      queued.actuators[i] -= settings_.simulation.position;
  }
}

ControllerFactory connect_to_simulated_rig(const LabSettings& settings) {
  return [settings, rig = std::make_shared<std::shared_ptr<SimulatedRig>>()] {
    if (!*rig) *rig = std::make_shared<SimulatedRig>(settings, settings.simulation.keeps_wall_time);
    return std::make_unique<SharedRig>(*rig);
  };
}

}  // namespace seam::lab
