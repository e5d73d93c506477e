#pragma once

#include <functional>
#include <memory>

#include "core/sparse_matrix.hpp"

namespace seam::lab {

/// Where the rig is to be. Both lists are in the order of the node file.
struct Target {
  Vector actuators;  ///< A total displacement, or a force for an actuator in force control.
  Vector inputs;

  bool operator==(const Target&) const = default;
};

struct Reading {
  Vector displacement;  ///< Of each actuator.
  Vector force;         ///< Of each actuator's load cell.
  Vector outputs;
};

/// A laboratory's servo controller, in its own units. To drive other equipment, implement this and
/// enter it in adapters/adapters.cpp. Limits, calibration, ramps and timing are not its business:
/// only the guard holds a controller, and calls it at most once a tick.
///
/// Both calls fill a reading whose vectors have their sizes already. If the controller is silent
/// past its timeout, refuses, or makes no sense, they throw Error (connection) and never send a
/// move again. The object is then destroyed, and the operator may have another made.
class Controller {
 public:
  virtual ~Controller() = default;

  /// Moves nothing.
  virtual void read(Reading& reading) = 0;
  /// Sends a set point, and returns the latest measurement; the rig need not have arrived.
  virtual void move(const Target& target, Reading& reading) = 0;
};

/// Connects, and moves nothing. Throws Error (connection).
using ControllerFactory = std::function<std::unique_ptr<Controller>()>;

}  // namespace seam::lab
