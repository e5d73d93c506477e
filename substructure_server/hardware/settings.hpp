#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "substructure_server/hardware/channels.hpp"
#include "substructure_server/hardware/compensator.hpp"
#include "substructure_server/hardware/kinematics.hpp"
#include "transport/address.hpp"

namespace seam::lab {

struct ControllerSettings {
  std::string protocol;
  Address address;
  double timeout = 5.0;
  double tick = 0.01;
  std::string control_point = "MDL-00-01";  ///< For the LabView protocol.

  bool is_simulated() const { return protocol == "simulated"; }
};

struct ShakingTable {
  double fixture_mass = 0.0;
  double corner = 0.0;  ///< The circular frequency below which the ground's motion is left out.
  std::vector<std::size_t> accelerometers;  ///< Among the outputs, one an actuator; or none.
};

struct MotionSettings {
  enum class Mode { ramp_and_hold, continuous, real_time };

  Mode mode = Mode::ramp_and_hold;

  double ramp_time = 0.0;  ///< The least; under continuous motion, the usual time of a step.
  double hold_time = 0.0;
  double settle_time = 10.0;  ///< The longest wait for the rig to arrive.
  int readings = 5;

  Compensation compensation;
  double silence = 0.05;      ///< The longest that a real-time test goes on without a target.
  double most_missed = 0.02;  ///< The share of ticks that may miss their deadline.
  double stop_time = 0.05;
};

struct Trigger {
  Address address;
  double wait = 0.0;
};

struct Simulation {
  double dead_time = 0.0;
  double last_dead_time = 0.0;  ///< To which it drifts over
  double drift_time = 30.0;     ///< this many seconds.
  double bandwidth = 20.0;      ///< In Hz.
  double damping_ratio = 0.7;
  double most_velocity = unlimited;
  double most_stroke = unlimited;
  double displacement_noise = 0.0;  ///< Standard deviations.
  double force_noise = 0.0;
  double position = 0.0;  ///< What the transducers read with the specimen at rest.
  std::uint64_t seed = 1;
  bool keeps_wall_time = false;
  bool arms_itself = false;
};

/// A laboratory's node file. docs/laboratory.md is the reference.
struct LabSettings {
  std::filesystem::path log_folder;
  std::vector<Point> points;
  std::vector<Signal> load_inputs;  ///< The node's inputs, after those that the controller carries.
  Channels channels;
  Kinematics kinematics{SparseMatrix()};
  std::optional<ShakingTable> table;
  ControllerSettings controller;
  MotionSettings motion;
  std::optional<Trigger> trigger;
  Simulation simulation;
  SubstructureFactory model;  ///< Of the specimen; may be empty.
  Matrices declared;          ///< In place of the model's.

  bool runs_on_wall_time() const {
    return !controller.is_simulated() || simulation.keeps_wall_time;
  }
};

}  // namespace seam::lab
