#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/substructure.hpp"
#include "substructure_server/hardware/controller.hpp"

namespace seam::lab {

constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Range {
  double least = -unlimited;
  double most = unlimited;

  static Range within(double magnitude) { return {-magnitude, magnitude}; }
  /// Never NaN or infinity.
  bool holds(double value) const { return std::isfinite(value) && value >= least && value <= most; }
  double half_width() const { return (most - least) / 2.0; }
};

/// In SI, and about the controller's own zero.
struct Limits {
  Range stroke;
  Range force;
  double increment = unlimited;  ///< From one step's target to the next.
  double velocity = unlimited;
  double tracking = unlimited;  ///< Between where it should be and where it is measured.
};

struct Actuator {
  std::string name;
  bool is_rotary = false;
  Limits limits;
  /// SI for one of the controller's units. A negative one turns the sign.
  double displacement_factor = 1.0;
  double force_factor = 1.0;
  /// If given, the load cell is tared when first armed, so that it reads this.
  std::optional<double> preload;

  bool controls_force = false;
  double load = 0.0;                      ///< Under force control, unless it comes from
  std::optional<std::size_t> load_input;  ///< this input of the node's.

  // These two are of the force, under force control.
  double speed = 0.0;      ///< The greatest, on a slow ramp.
  double tolerance = 0.0;  ///< Within this of its target, it has settled.

  Dof slot = Dof::ux;  ///< Its name in the LabView protocol.

  const char* displacement_unit() const { return is_rotary ? "rad" : "m"; }
  const char* force_unit() const { return is_rotary ? "N*m" : "N"; }
  const char* command_unit() const { return controls_force ? force_unit() : displacement_unit(); }
  /// It had settled within its tolerance, and may have crept since. Beyond this it was moved.
  double creep() const { return 3.0 * tolerance; }
  double command_factor() const { return controls_force ? force_factor : displacement_factor; }
};

/// Those that are set, with their units, for people to read.
std::string describe_limits(const Actuator& actuator);

/// A named input or output that the controller carries.
struct SignalChannel {
  std::string name;
  std::string unit;
  Range range;
  double factor = 1.0;
  double resting_value = 0.0;  ///< Of an input, until a run gives another.
  Dof slot = Dof::ux;
};

struct Channels {
  std::vector<Actuator> actuators;
  std::vector<SignalChannel> inputs;
  std::vector<SignalChannel> outputs;

  Target blank_target() const { return {Vector(actuators.size()), Vector(inputs.size())}; }
  Reading blank_reading() const {
    return {Vector(actuators.size()), Vector(actuators.size()), Vector(outputs.size())};
  }

  /// Calibration, from SI to the controller's units and back.
  enum class Into { controller, si };
  void convert(Into into, Target& target) const;
  void convert(Into into, Reading& reading) const;
  /// What each actuator controls, as measured: its displacement or its force.
  double controlled(const Reading& reading, std::size_t actuator) const {
    return (actuators[actuator].controls_force ? reading.force : reading.displacement)[actuator];
  }
};

}  // namespace seam::lab
