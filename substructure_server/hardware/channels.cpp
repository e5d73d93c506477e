#include "substructure_server/hardware/channels.hpp"

#include <fmt/core.h>

namespace seam::lab {
namespace {

void calibrate(Channels::Into into, double factor, double& value) {
  value = into == Channels::Into::si ? value * factor : value / factor;
}

}  // namespace

std::string describe(const Limits& limits) {
  return fmt::format(
      "stroke {:g} to {:g}, force {:g} to {:g}, increment {:g}, velocity {:g}, tracking {:g}",
      limits.stroke.least, limits.stroke.most, limits.force.least, limits.force.most,
      limits.increment, limits.velocity, limits.tracking);
}

void Channels::convert(Into into, Target& target) const {
  for (std::size_t i = 0; i < actuators.size(); ++i) {
    calibrate(into, actuators[i].command_factor(), target.actuators[i]);
  }
  for (std::size_t i = 0; i < inputs.size(); ++i)
    calibrate(into, inputs[i].factor, target.inputs[i]);
}

void Channels::convert(Into into, Reading& reading) const {
  for (std::size_t i = 0; i < actuators.size(); ++i) {
    calibrate(into, actuators[i].displacement_factor, reading.displacement[i]);
    calibrate(into, actuators[i].force_factor, reading.force[i]);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    calibrate(into, outputs[i].factor, reading.outputs[i]);
}

}  // namespace seam::lab
