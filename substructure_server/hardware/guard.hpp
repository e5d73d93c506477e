#pragma once

#include <memory>
#include <span>

#include "substructure_server/hardware/channels.hpp"

namespace seam::lab {

/// The only way to a controller. Every command is checked here as the actuators will get it, after
/// all scaling, kinematics and compensation, and so is every reading, without any tare.
///
/// A command past a limit is neither clamped nor sent: the call throws Error (safety) and the last
/// command stands. A reading past a limit throws the same. If the controller fails, the call throws
/// Error (connection) and nothing more is sent until `connect`.
class Guard {
 public:
  /// `tick` is the least time from one move to the next.
  Guard(Channels channels, ControllerFactory connect, double tick);

  const Channels& channels() const { return channels_; }
  /// For the laboratory's operator alone.
  Limits& limits(std::size_t actuator) { return channels_.actuators[actuator].limits; }

  bool is_connected() const { return controller_ != nullptr; }
  /// Connects, reads and calls `take_place`. Checks only for NaN.
  void connect();
  /// Takes the latest reading for the last command, so that the next move sets out from there.
  void take_place();

  /// The last command, and the latest reading, in SI.
  const Target& command() const { return command_; }
  const Reading& reading() const { return reading_; }

  /// Checks the whole of a step, so that a move that cannot be finished is never begun.
  void check_step(const Target& from, const Target& to) const;
  /// Whether `move` would send this.
  bool would_send(const Target& target) const;

  /// Both throw before anything is sent, or else leave a new reading that is not yet checked.
  void read();
  void move(const Target& target);
  /// Checks the reading. `expected` is where each actuator should be by now.
  void check_reading(std::span<const double> expected) const;
  /// For a retreat from a trip: checks only that no force passes both its limit and `forces`.
  void check_forces_fall(std::span<const double> forces) const;

 private:
  template <typename Breach>
  void find_breaches(const Target& from, const Target& to, bool is_one_tick, Breach breach) const;
  template <typename Exchange>
  void exchange(Exchange exchange);

  Channels channels_;
  ControllerFactory connect_;
  double tick_;
  std::unique_ptr<Controller> controller_;
  Target command_;
  Target sent_;
  Reading reading_;
  Reading received_;
};

}  // namespace seam::lab
