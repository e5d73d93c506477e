#pragma once

#include <functional>
#include <span>

#include "core/real_time.hpp"
#include "substructure_server/hardware/demand.hpp"
#include "substructure_server/hardware/guard.hpp"
#include "substructure_server/hardware/lab_log.hpp"
#include "substructure_server/hardware/settings.hpp"

namespace seam::lab {

/// Sees each tick, on the thread that moves the rig, and so must be quick.
using TickWatcher = std::function<void(double time, const Target& command, const Reading&)>;

/// The guard on the controller's clock: one exchange a tick, each of them logged. In simulated time
/// a tick takes no time. For one thread at a time.
class Servo {
 public:
  /// `log` may be null. It and `settings` must outlive this.
  Servo(const LabSettings& settings, ControllerFactory connect, LabLog* log);

  Guard& guard() { return guard_; }
  const Channels& channels() const { return guard_.channels(); }
  double tick() const { return settings_.controller.tick; }
  /// The coordinator's step, for the log.
  void restart_steps(std::int64_t taken) { step_ = taken - 1; }
  void count_step() { ++step_; }
  std::int64_t step() const { return step_; }

  /// Forgets the ticks that have passed unused, so that the next ones do not come in a rush.
  void skip_idle_ticks();
  /// When the tick `ahead` of the next is due, by the wall clock.
  Instant due(double ahead = 0.0) const {
    return after(epoch_, (static_cast<double>(ticks_) + ahead) * tick());
  }
  /// Waits for the next tick, and sends `target`, or only reads if it is null. Leaves the reading
  /// unchecked. Returns whether it was over a tick late.
  bool exchange(const Target* target);
  /// When the last tick really began. Nothing in simulated time.
  std::optional<Instant> woken() const { return woken_; }

  /// Called before each tick of the slow moves below. It throws to end them.
  std::function<void()> checkpoint = [] {};
  TickWatcher watcher;  ///< May be empty.

  /// Moves smoothly, no faster than each actuator's speed and in no less than `least_time`.
  void ramp(const Target& target, double least_time);
  /// Waits until the rig is within its tolerances of the last command, and returns the mean of
  /// several readings. Throws Error (safety) if it never is.
  Reading settle();
  Reading average_readings();
  void hold_for(double seconds);
  /// One slow tick, and the check of its reading.
  void step_to(const Target* target);

  // A rig can be moved from its controller's own panel, or sag without pressure. A move that set
  // out from the last command would then jump back there, at a speed that the guard cannot see.
  /// Throws Error (safety) if that has happened, by the latest reading and then by a mean.
  void check_unmoved();
  /// If it has, or the connection is new, the next move sets out from the latest reading.
  void follow_rig();

  /// The greatest change of an actuator's command in one slow tick.
  double slow_stride(std::size_t actuator) const;
  /// What each actuator has been asked for and has carried, since this was last cleared.
  std::vector<Demand> demands;
  /// While this holds the forces at which a retreat began, slow ticks check only that none grows.
  Vector retreat_forces;

 private:
  void note_demands();
  void note_gaps(bool is_new_command);
  std::optional<std::size_t> find_moved(const Reading& reading) const;

  const LabSettings& settings_;
  Guard guard_;
  LabLog* log_;
  Vector previous_command_;
  Vector standing_;    // The last command, which a new connection does not change.
  Vector least_gaps_;  // The nearest that each actuator has come to it; one that stalls stays off.
  Instant started_ = now();
  Instant epoch_ = started_;
  std::optional<Instant> woken_;
  std::int64_t ticks_ = 0;
  std::int64_t step_ = -1;
};

}  // namespace seam::lab
