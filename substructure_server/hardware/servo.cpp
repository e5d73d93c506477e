#include "substructure_server/hardware/servo.hpp"

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::lab {

Servo::Servo(const LabSettings& settings, ControllerFactory connect, LabLog* log)
    : demands(settings.channels.actuators.size()),
      settings_(settings),
      guard_(settings.channels, std::move(connect), settings.controller.tick),
      log_(log) {}

void Servo::skip_idle_ticks() {
  const double idle = seconds_between(due(), now());
  if (settings_.runs_on_wall_time() && idle > 0.0) epoch_ = after(epoch_, idle);
}

bool Servo::exchange(const Target* target) {
  double time = static_cast<double>(ticks_) * tick();
  bool is_late = false;
  if (settings_.runs_on_wall_time()) {
    sleep_until(due());
    woken_ = now();
    time = seconds_between(started_, *woken_);
    is_late = *woken_ > due(1.0);
  }
  const auto record = [&] {
    ++ticks_;
    note_gaps(/*is_new_command=*/target != nullptr);
    if (log_) log_->tick(time, step_, target != nullptr, guard_.command(), guard_.reading());
    if (watcher) watcher(time, guard_.command(), guard_.reading());
  };
  previous_command_ = guard_.command().actuators;
  const bool was_connected = guard_.is_connected();
  try {
    target ? guard_.move(*target) : guard_.read();
  } catch (const Error&) {
    // A command that got no answer may still have been carried out.
    if (was_connected && !guard_.is_connected()) record();
    throw;
  }
  record();
  note_demands();
  return is_late;
}

void Servo::note_demands() {
  for (std::size_t i = 0; i < demands.size(); ++i) {
    Demand& demand = demands[i];
    demand.note_force(guard_.reading().force[i]);
    demand.note_stroke(guard_.reading().displacement[i]);
    if (channels().actuators[i].controls_force) continue;
    const double command = guard_.command().actuators[i];
    demand.note_stroke(command);
    demand.velocity = std::max(demand.velocity, std::abs(command - previous_command_[i]) / tick());
  }
}

void Servo::note_gaps(bool is_new_command) {
  if (is_new_command) {
    standing_ = guard_.command().actuators;
    least_gaps_.assign(standing_.size(), unlimited);
  }
  for (std::size_t i = 0; i < standing_.size(); ++i) {
    const double gap = std::abs(channels().controlled(guard_.reading(), i) - standing_[i]);
    least_gaps_[i] = std::min(least_gaps_[i], gap);
  }
}

std::optional<std::size_t> Servo::find_moved(const Reading& reading) const {
  for (std::size_t i = 0; i < standing_.size(); ++i) {
    const double gap = std::abs(channels().controlled(reading, i) - standing_[i]);
    if (gap > least_gaps_[i] + channels().actuators[i].creep()) return i;
  }
  return std::nullopt;
}

void Servo::check_unmoved() {
  if (!find_moved(guard_.reading())) return;
  const Reading mean = average_readings();
  const std::optional<std::size_t> index = find_moved(mean);
  if (!index) return;
  const Actuator& actuator = channels().actuators[*index];
  throw Error(ErrorKind::safety,
              "'{0}' has moved to {1:.6g} {3}, away from its last command of {2:.6g} {3}. If the "
              "specimen is fit to go on, bring it back by the controller's own means.",
              actuator.name, channels().controlled(mean, *index), standing_[*index],
              actuator.command_unit());
}

void Servo::follow_rig() {
  if (standing_ == guard_.command().actuators && !find_moved(guard_.reading())) return;
  guard_.take_place();
  note_gaps(/*is_new_command=*/true);
}

void Servo::step_to(const Target* target) {
  checkpoint();
  skip_idle_ticks();
  exchange(target);
  if (retreat_forces.empty()) {
    guard_.check_reading(guard_.command().actuators);
  } else {
    guard_.check_forces_fall(retreat_forces);
  }
}

double Servo::slow_stride(std::size_t actuator) const {
  const Actuator& channel = channels().actuators[actuator];
  if (channel.controls_force) return channel.speed * tick();
  const Limits& limits = channel.limits;
  return 0.999 * std::min({channel.speed * tick(), limits.velocity * tick(), limits.increment});
}

void Servo::ramp(const Target& target, double least_time) {
  const Target start = guard_.command();
  if (start == target) return;
  double ticks = std::max(1.0, std::round(least_time / tick()));
  for (std::size_t i = 0; i < start.actuators.size(); ++i) {
    // At its middle, the cubic below is half as fast again as a straight ramp.
    const double strides = std::abs(target.actuators[i] - start.actuators[i]) / slow_stride(i);
    if (strides > 1.0) ticks = std::max(ticks, std::ceil(1.5 * strides));
  }
  Target next = target;
  for (std::int64_t done = 1; static_cast<double>(done) <= ticks; ++done) {
    const double share = static_cast<double>(done) / ticks;
    for (std::size_t i = 0; i < next.actuators.size(); ++i) {
      next.actuators[i] =
          std::lerp(start.actuators[i], target.actuators[i], share * share * (3.0 - 2.0 * share));
    }
    step_to(next == guard_.command() ? nullptr : &next);
  }
}

Reading Servo::average_readings() {
  Reading mean = channels().blank_reading();
  const int count = settings_.motion.readings;
  for (int i = 0; i < count; ++i) {
    step_to(nullptr);
    for (const auto values : {&Reading::displacement, &Reading::force, &Reading::outputs}) {
      add_scaled(1.0 / count, guard_.reading().*values, mean.*values);
    }
  }
  return mean;
}

void Servo::hold_for(double seconds) {
  for (auto left = std::llround(seconds / tick()); left > 0; --left) step_to(nullptr);
}

Reading Servo::settle() {
  const MotionSettings& motion = settings_.motion;
  const auto unsettled = [&](const Reading& reading) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < channels().actuators.size(); ++i) {
      const double gap = channels().controlled(reading, i) - guard_.command().actuators[i];
      if (std::abs(gap) > channels().actuators[i].tolerance) return i;
    }
    return std::nullopt;
  };
  hold_for(motion.hold_time);
  const std::int64_t first_tick = ticks_;
  const auto waited = [&] { return static_cast<double>(ticks_ - first_tick) * tick(); };
  const double longest = motion.settle_time;
  while (unsettled(guard_.reading()) && waited() < longest) step_to(nullptr);
  while (true) {
    Reading mean = average_readings();
    const std::optional<std::size_t> index = unsettled(mean);
    if (!index) return mean;
    if (waited() < longest) continue;
    const Actuator& actuator = channels().actuators[*index];
    throw Error(ErrorKind::safety,
                "After {:g} s, '{}' is still {:.4g} {} from its target; its tolerance is {:.4g}.",
                longest, actuator.name,
                channels().controlled(mean, *index) - guard_.command().actuators[*index],
                actuator.command_unit(), actuator.tolerance);
  }
}

}  // namespace seam::lab
