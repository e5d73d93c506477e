#pragma once

#include <deque>
#include <memory>

#include "core/real_time.hpp"
#include "core/signals/random.hpp"
#include "substructure_server/hardware/settings.hpp"

namespace seam::lab {

/// A controller, its actuators and its sensors, with the specimen's model behind them. A command
/// takes effect after a dead time, through a second-order response with a greatest velocity and
/// stroke; the sensors add seeded Gaussian noise. Forces do not act back on the actuators.
///
/// In simulated time each exchange is one tick after the last. Otherwise it is when it comes.
class SimulatedRig final : public Controller {
 public:
  /// `settings` must have a model.
  SimulatedRig(LabSettings settings, bool keeps_wall_time);

  void read(Reading& reading) override;
  void move(const Target& target, Reading& reading) override;

 private:
  void advance();
  void move_actuator(std::size_t index, double set_point);
  void load_specimen();
  double time() const { return static_cast<double>(steps_) * step_; }

  LabSettings settings_;
  bool keeps_wall_time_;
  int steps_a_tick_;
  double step_;
  std::int64_t steps_ = 0;
  Instant epoch_ = now();
  Random random_;

  std::deque<std::pair<double, Target>> commands_;  // With when each came. The first is in effect.
  Motion actuators_;
  Vector forces_;
  Vector stiffnesses_;  // That each actuator meets, for force control.

  std::unique_ptr<Substructure> specimen_;
  Command command_;
  Vector outputs_;
};

/// Each connection reaches the same rig, which is made at the first.
ControllerFactory connect_to_simulated_rig(const LabSettings& settings);

}  // namespace seam::lab
