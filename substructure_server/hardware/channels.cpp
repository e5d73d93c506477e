#include "substructure_server/hardware/channels.hpp"

#include <fmt/core.h>

namespace seam::lab {
namespace {

void calibrate(Channels::Into into, double factor, double& value) {
  value = into == Channels::Into::si ? value * factor : value / factor;
}

}  // namespace

std::string describe_limits(const Actuator& actuator) {
  const Limits& limits = actuator.limits;
  const std::string length = actuator.displacement_unit();
  std::string text = fmt::format("Stroke {:g} to {:g} {}, force {:g} to {:g} {}",
                                 limits.stroke.least, limits.stroke.most, length,
                                 limits.force.least, limits.force.most, actuator.force_unit());
  const auto add = [&](const char* name, double most, const std::string& unit) {
    if (most != unlimited) text += fmt::format(", {} {:g} {}", name, most, unit);
  };
  add("increment", limits.increment, length);
  add("velocity", limits.velocity, length + "/s");
  add("tracking", limits.tracking, length);
  return text;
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
