#include "substructure_server/hardware/rig.hpp"

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::lab {
namespace {

/// Of an actuator's force limit: below this it counts as unloaded.
constexpr double unloaded_share = 0.002;

}  // namespace

Rig::Rig(const LabSettings& settings, ControllerFactory connect, StepTrigger trigger, LabLog* log)
    : settings_(settings),
      servo_(settings, std::move(connect), log),
      gauges_(settings),
      trigger_(std::move(trigger)) {}

/// Connects if need be, and leaves a new reading that is not yet checked.
void Rig::look() {
  Guard& guard = servo_.guard();
  if (guard.is_connected()) {
    servo_.skip_idle_ticks();
    servo_.exchange(nullptr);
    return;
  }
  if (!datum_.home.empty() && !sent_before_failure_) sent_before_failure_ = guard.command();
  guard.connect();
}

void Rig::make_ready(bool is_amid_run) {
  look();
  if (is_amid_run) servo_.check_unmoved();
  servo_.follow_rig();
  const Reading reading = servo_.average_readings();
  if (!datum_.tare.empty()) return;
  datum_.home = reading.displacement;
  for (std::size_t i = 0; i < datum_.home.size(); ++i) {
    const std::optional<double>& preload = settings_.channels.actuators[i].preload;
    datum_.tare.push_back(preload ? reading.force[i] - *preload : 0.0);
  }
}

void Rig::begin_run(double step, const Vector& present) {
  const std::vector<Actuator>& actuators = settings_.channels.actuators;
  servo_.follow_rig();
  last_target_ = servo_.guard().command();
  const bool goes_on = present == last_extensions_ && largest_magnitude(present) > 0.0;
  if (!goes_on) {
    datum_.origin = servo_.guard().reading().displacement;
    for (std::size_t i = 0; i < actuators.size(); ++i) {
      if (!actuators[i].controls_force) datum_.origin[i] = last_target_.actuators[i] - present[i];
    }
  }
  enter_run(step, present, 0);
}

void Rig::resume_run(double step, const RunRecord& record, bool finishes) {
  datum_ = record.datum;
  servo_.follow_rig();
  last_target_ = servo_.guard().command();
  Vector present = finishes ? record.from : record.target.actuators;
  for (std::size_t i = 0; i < present.size(); ++i) {
    if (settings_.channels.actuators[i].controls_force) present[i] = 0.0;
  }
  enter_run(step, present, static_cast<std::int64_t>(record.commands) - (finishes ? 1 : 0));
  if (!record.demands.empty()) servo_.demands = record.demands;
}

Vector Rig::standing_command() {
  Vector command = servo_.guard().command().actuators;
  for (std::size_t i = 0; i < command.size(); ++i) command[i] -= datum_.zero(settings_.channels, i);
  return command;
}

void Rig::enter_run(double step, const Vector& present, std::int64_t taken) {
  const std::vector<Actuator>& actuators = settings_.channels.actuators;
  last_extensions_ = present;
  for (std::size_t i = 0; i < actuators.size(); ++i)
    last_target_.actuators[i] = datum_.origin[i] + present[i];
  servo_.restart_steps(taken);
  servo_.demands.assign(actuators.size(), {});
  arrival_.velocity = arrival_.acceleration = Vector(actuators.size());
  is_repeat_ = has_stepped_ = false;
  if (settings_.motion.mode == MotionSettings::Mode::continuous) {
    drive_ = make_continuous_drive(servo_, settings_.motion);
  } else if (settings_.motion.mode == MotionSettings::Mode::real_time) {
    drive_ = make_real_time_drive(servo_, settings_.motion, step, datum_.origin);
  }
}

void Rig::ramp_and_hold() {
  const Target& present = servo_.guard().command();
  // If the controller failed on the last command of the ramp, and yet carried it out.
  bool is_there = sent_before_failure_ == goal_.target;
  for (std::size_t i = 0; is_there && i < present.actuators.size(); ++i) {
    is_there = std::abs(present.actuators[i] - goal_.target.actuators[i]) <=
               settings_.channels.actuators[i].tolerance;
  }
  if (!is_there) {
    sent_before_failure_.reset();
    servo_.ramp(goal_.target, settings_.motion.ramp_time);
  }
  arrival_.reading = servo_.settle();
  std::ranges::fill(arrival_.velocity, 0.0);
  std::ranges::fill(arrival_.acceleration, 0.0);
}

const Arrival& Rig::step(const Goal& goal, const Command& command) {
  const std::vector<Actuator>& actuators = settings_.channels.actuators;
  if (!std::exchange(is_repeat_, true)) {
    servo_.count_step();
    has_triggered_ = false;
  }
  // A second start follows an earlier run that was replayed, whose needs are not this one's.
  const bool starts_again = std::exchange(has_stepped_, command.time_step > 0.0) && !has_stepped_;
  if (starts_again) servo_.demands.assign(actuators.size(), {});
  goal_ = goal;
  for (std::size_t i = 0; i < actuators.size(); ++i) {
    goal_.target.actuators[i] += datum_.zero(settings_.channels, i);
  }
  servo_.guard().check_step(last_target_, goal_.target);
  servo_.check_unmoved();

  if (drive_ && is_drive_at_goal_ && command.time_step > 0.0) {
    const bool is_real_time = settings_.motion.mode == MotionSettings::Mode::real_time;
    if (is_real_time && settings_.runs_on_wall_time() && !priority_) priority_.emplace();
    drive_->step(goal_, arrival_);
  } else {
    halt();
    ramp_and_hold();
    if (drive_) drive_->rest_at(goal_);
    is_drive_at_goal_ = true;
  }
  if (trigger_ && !std::exchange(has_triggered_, true)) {
    trigger_(servo_.step(), command.time);
    servo_.hold_for(settings_.trigger->wait);
  }

  gauges_.read(servo_.channels(), last_target_, goal_, arrival_.reading, arrival_.nearness);
  for (std::size_t i = 0; i < actuators.size(); ++i) {
    const double increment = goal_.target.actuators[i] - last_target_.actuators[i];
    servo_.demands[i].increment = std::max(servo_.demands[i].increment, std::abs(increment));
    last_extensions_[i] = actuators[i].controls_force ? 0.0 : goal.target.actuators[i];
    arrival_.reading.displacement[i] -= datum_.origin[i];
    arrival_.reading.force[i] -= datum_.tare[i];
  }
  last_target_ = goal_.target;
  sent_before_failure_.reset();
  is_repeat_ = false;
  return arrival_;
}

Vector Rig::nearness_of_failed_step() {
  Vector shares;
  if (is_repeat_)
    gauges_.read(servo_.channels(), last_target_, goal_, servo_.guard().reading(), shares);
  return shares;
}

void Rig::halt() {
  if (drive_) drive_->halt();
  is_drive_at_goal_ = false;
}

Remarks Rig::end_run() {
  halt();
  Remarks remarks;
  if (drive_) drive_->add_remarks(remarks);
  drive_.reset();
  priority_.reset();
  return remarks;
}

template <typename Retreat>
void Rig::retreat(Retreat retreat) {
  look();
  servo_.follow_rig();
  sent_before_failure_.reset();
  servo_.retreat_forces = servo_.guard().reading().force;
  try {
    retreat();
  } catch (...) {
    servo_.retreat_forces.clear();
    throw;
  }
  servo_.retreat_forces.clear();
}

void Rig::return_to_zero() {
  retreat([&] {
    // Sideways first, since the load may be what holds the specimen together.
    for (const bool loads : {false, true}) {
      Target target = servo_.guard().command();
      for (std::size_t i = 0; i < datum_.home.size(); ++i) {
        if (settings_.channels.actuators[i].controls_force == loads)
          target.actuators[i] = loads ? datum_.tare[i] : datum_.home[i];
      }
      for (std::size_t i = 0; loads && i < target.inputs.size(); ++i)
        target.inputs[i] = settings_.channels.inputs[i].resting_value;
      servo_.ramp(target, settings_.motion.ramp_time);
      servo_.settle();
    }
  });
}

// The specimen's stiffness is unknown by now, so each actuator goes against its force in small
// moves, and in smaller ones each time that force changes sign.
void Rig::unload() {
  const std::vector<Actuator>& actuators = settings_.channels.actuators;
  retreat([&] {
    Vector first;
    Vector moves;
    for (const Actuator& actuator : actuators) moves.push_back(5.0 * actuator.tolerance);
    for (int round = 0; round < 10'000; ++round) {
      Vector force = servo_.settle().force;
      add_scaled(-1.0, datum_.tare, force);
      if (round == 0) first = force;
      Target target = servo_.guard().command();
      for (std::size_t i = 0; i < actuators.size(); ++i) {
        const double small = unloaded_share * actuators[i].limits.force.half_width();
        if (actuators[i].controls_force || std::abs(force[i]) <= small) continue;
        if (std::abs(force[i]) > largest_magnitude(first) + 10.0 * small) {
          throw Error(ErrorKind::safety, "The force of '{}' grows. Check the signs of its factors.",
                      actuators[i].name);
        }
        if (moves[i] * force[i] > 0.0 && round > 0) moves[i] /= 2.0;
        moves[i] = std::copysign(moves[i], -force[i]);
        target.actuators[i] += moves[i];
      }
      if (target == servo_.guard().command()) {
        for (std::size_t i = 0; i < actuators.size(); ++i) {
          if (actuators[i].controls_force) target.actuators[i] = datum_.tare[i];
        }
      }
      if (target == servo_.guard().command()) return;
      servo_.ramp(target, 0.0);
    }
    throw Error(ErrorKind::safety, "The forces did not come to zero.");
  });
}

}  // namespace seam::lab
