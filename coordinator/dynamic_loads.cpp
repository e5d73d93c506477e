#include "coordinator/dynamic_loads.hpp"

#include "core/dynamics/vectors.hpp"

namespace seam {

DynamicLoads::DynamicLoads(const Experiment& experiment, Vector held)
    : experiment_(experiment), held_(std::move(held)) {
  for (const NodalLoad& load : experiment.loads) held_[load.dof] += load.constant;
  for (const GroundMotion& motion : experiment.ground_motions) {
    Vector& masses = shaken_masses_.emplace_back(experiment.masses);
    for (std::size_t i = 0; i < masses.size(); ++i) {
      if (experiment.layout.dofs()[i] != motion.direction) masses[i] = 0.0;
    }
  }
}

void DynamicLoads::fill(std::int64_t step, Loading& loading) const {
  Command& command = loading.command;
  command.stage = Stage::dynamics;
  command.time = experiment_.analysis.time(step);
  command.time_step = step == 0 ? 0.0 : experiment_.analysis.step;
  loading.load = held_;
  for (std::size_t i = 0; i < shaken_masses_.size(); ++i) {
    const GroundMotion& motion = experiment_.ground_motions[i];
    const double acceleration = motion.record.at(command.time);
    command.ground_acceleration[axis_of(motion.direction)] = acceleration;
    add_scaled(-acceleration, shaken_masses_[i], loading.load);
  }
  for (const NodalLoad& load : experiment_.loads) {
    if (load.history && load.history->covers(command.time)) {
      loading.load[load.dof] += load.history->at(command.time);
    }
  }
}

}  // namespace seam
