#include "substructure_server/hardware/guard.hpp"

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::lab {
namespace {

/// One value against one limit.
struct Check {
  const std::string& channel;
  const char* quantity;
  double value;
  Range range;
  std::string_view unit;

  bool fails() const { return !range.holds(value); }
};

void enforce(const Check& check, const char* whose) {
  if (!check.fails()) return;
  throw Error(ErrorKind::safety, "The {} {} of '{}' is {:.6g} {}, past its limit of {:.6g} {}.",
              whose, check.quantity, check.channel, check.value, check.unit,
              check.value < check.range.least ? check.range.least : check.range.most, check.unit);
}

}  // namespace

Guard::Guard(Channels channels, ControllerFactory connect, double tick)
    : channels_(std::move(channels)),
      connect_(std::move(connect)),
      tick_(tick),
      command_(channels_.blank_target()),
      reading_(channels_.blank_reading()),
      received_(reading_) {
  for (std::size_t i = 0; i < command_.inputs.size(); ++i) {
    command_.inputs[i] = channels_.inputs[i].resting_value;
  }
}

void Guard::connect() {
  controller_.reset();
  controller_ = connect_();
  read();
  take_place();
}

void Guard::take_place() {
  for (std::size_t i = 0; i < command_.actuators.size(); ++i) {
    command_.actuators[i] = channels_.controlled(reading_, i);
  }
}

template <typename Breach>
void Guard::find_breaches(const Target& from, const Target& to, bool is_one_tick,
                          Breach breach) const {
  for (std::size_t i = 0; i < channels_.actuators.size(); ++i) {
    const Actuator& actuator = channels_.actuators[i];
    const Limits& limits = actuator.limits;
    const double value = to.actuators[i];
    if (actuator.controls_force) {
      breach({actuator.name, "force", value, limits.force, actuator.force_unit()});
      continue;
    }
    const char* unit = actuator.displacement_unit();
    const double move = value - from.actuators[i];
    breach({actuator.name, "stroke", value, limits.stroke, unit});
    breach({actuator.name, "increment", move, Range::within(limits.increment), unit});
    if (!is_one_tick) continue;
    breach({actuator.name, "velocity", move / tick_, Range::within(limits.velocity),
            actuator.is_rotary ? "rad/s" : "m/s"});
  }
  for (std::size_t i = 0; i < channels_.inputs.size(); ++i) {
    const SignalChannel& input = channels_.inputs[i];
    breach({input.name, "value", to.inputs[i], input.range, input.unit});
  }
}

void Guard::check_step(const Target& from, const Target& to) const {
  find_breaches(from, to, /*is_one_tick=*/false,
                [](const Check& check) { enforce(check, "commanded"); });
}

bool Guard::would_send(const Target& target) const {
  bool passes = true;
  find_breaches(command_, target, /*is_one_tick=*/true,
                [&](const Check& check) { passes &= !check.fails(); });
  return passes;
}

template <typename Exchange>
void Guard::exchange(Exchange exchange) {
  try {
    if (!controller_) throw Error(ErrorKind::connection, "It is not connected.");
    exchange(*controller_);
    channels_.convert(Channels::Into::si, received_);
    if (!all_finite(received_.displacement) || !all_finite(received_.force) ||
        !all_finite(received_.outputs)) {
      throw Error(ErrorKind::connection, "It measured NaN or infinity.");
    }
    reading_ = received_;
  } catch (const std::exception& error) {
    controller_.reset();
    throw Error(ErrorKind::connection, "The link to the controller is down. {}", error.what());
  }
}

void Guard::read() {
  exchange([&](Controller& controller) { controller.read(received_); });
}

void Guard::move(const Target& target) {
  find_breaches(command_, target, /*is_one_tick=*/true,
                [](const Check& check) { enforce(check, "commanded"); });
  exchange([&](Controller& controller) {
    sent_ = command_ = target;
    channels_.convert(Channels::Into::controller, sent_);
    controller.move(sent_, received_);
  });
}

void Guard::check_reading(std::span<const double> expected) const {
  for (std::size_t i = 0; i < channels_.actuators.size(); ++i) {
    const Actuator& actuator = channels_.actuators[i];
    const Limits& limits = actuator.limits;
    const char* unit = actuator.displacement_unit();
    enforce({actuator.name, "force", reading_.force[i], limits.force, actuator.force_unit()},
            "measured");
    enforce({actuator.name, "stroke", reading_.displacement[i], limits.stroke, unit}, "measured");
    if (actuator.controls_force) continue;
    enforce({actuator.name, "tracking error", reading_.displacement[i] - expected[i],
             Range::within(limits.tracking), unit},
            "measured");
  }
  for (std::size_t i = 0; i < channels_.outputs.size(); ++i) {
    const SignalChannel& output = channels_.outputs[i];
    enforce({output.name, "value", reading_.outputs[i], output.range, output.unit}, "measured");
  }
}

void Guard::check_forces_fall(std::span<const double> forces) const {
  for (std::size_t i = 0; i < channels_.actuators.size(); ++i) {
    const Actuator& actuator = channels_.actuators[i];
    const Range& limit = actuator.limits.force;
    const double noise = 0.01 * limit.half_width();
    const Range widened{std::min(limit.least, forces[i] - noise),
                        std::max(limit.most, forces[i] + noise)};
    enforce({actuator.name, "force", reading_.force[i], widened, actuator.force_unit()},
            "measured");
  }
}

}  // namespace seam::lab
