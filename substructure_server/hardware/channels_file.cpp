#include <algorithm>

#include <fmt/core.h>

#include "core/names.hpp"
#include "substructure_server/hardware/lab_file.hpp"

namespace seam::lab {
namespace {

constexpr std::size_t most_channels = 64;
/// Of half an actuator's range, unless the file says: its speed each second, and its tolerance.
constexpr double usual_speed = 0.05;
constexpr double usual_tolerance = 0.001;

/// A magnitude either way, or the least and the most.
Range read_range(const Field& field, Dimension dimension) {
  if (!field.is_list()) return Range::within(field.positive(dimension));
  const std::vector<Field> ends = field.items();
  if (ends.size() != 2 || ends[0].number() >= ends[1].number())
    field.reject("a number, or [least, most]");
  return {ends[0].number(dimension), ends[1].number(dimension)};
}

double read_factor(const Field& table, std::string_view key, Dimension dimension) {
  const auto field = table.find(key);
  if (field && field->number() == 0.0) field->reject("a number other than 0");
  return field ? field->number(dimension) : table.unit(dimension);
}

Limits read_limits(const Field& table, Dimension length, Dimension force) {
  for (const char* key : {"stroke", "force"}) {
    if (table.find(key)) continue;
    table.fail(fmt::format(
        "an actuator needs its {} limit, or nothing would protect the specimen. Give {} = "
        "the most either way, or [least, most].",
        key, key));
  }
  Limits limits{read_range(table.at("stroke"), length), read_range(table.at("force"), force)};
  if (const auto field = table.find("increment")) limits.increment = field->positive(length);
  if (const auto field = table.find("velocity")) limits.velocity = field->positive(length);
  if (const auto field = table.find("tracking")) limits.tracking = field->positive(length);
  return limits;
}

void read_load(const Field& load, Dimension force, Actuator& actuator, LabSettings& settings) {
  actuator.controls_force = true;
  if (!load.is_text()) {
    actuator.load = load.number(force);
    if (!actuator.limits.force.holds(actuator.load))
      load.reject("a load within the actuator's force limit");
    return;
  }
  if (find_name(names_of(settings.channels.inputs), load.name()))
    load.reject("a name that no [[input]] has");
  const auto known = find_name(names_of(settings.load_inputs), load.name());
  actuator.load_input =
      settings.channels.inputs.size() + known.value_or(settings.load_inputs.size());
  if (!known) settings.load_inputs.push_back({load.name(), actuator.force_unit()});
}

Actuator read_actuator(const Field& table, LabSettings& settings) {
  table.allow_keys({"name", "stroke", "force", "increment", "velocity", "tracking",
                    "displacement_factor", "force_factor", "tare", "preload", "load", "speed",
                    "tolerance", "rotary", "slot", "arm", "base", "head"});
  Actuator actuator{table.at("name").name(), table.find("rotary") && table.at("rotary").boolean()};
  const Dimension length = actuator.is_rotary ? dimension::angle : dimension::length;
  const Dimension force = actuator.is_rotary ? dimension::moment : dimension::force;
  actuator.limits = read_limits(table, length, force);
  actuator.displacement_factor = read_factor(table, "displacement_factor", length);
  actuator.force_factor = read_factor(table, "force_factor", force);
  const auto preload = table.find("preload");
  if (table.find("tare") && table.at("tare").boolean()) {
    actuator.preload = preload ? preload->number(force) : 0.0;
  } else if (preload) {
    preload->fail("preload is what a tare keeps. Give tare = true, or remove it.");
  }
  if (const auto load = table.find("load")) read_load(*load, force, actuator, settings);

  const Limits& limits = actuator.limits;
  const Dimension controlled = actuator.controls_force ? force : length;
  const double reach = (actuator.controls_force ? limits.force : limits.stroke).half_width();
  const double fastest = actuator.controls_force ? unlimited : limits.velocity;
  const auto speed = table.find("speed");
  const auto tolerance = table.find("tolerance");
  actuator.speed =
      speed ? speed->positive(controlled) : std::min(usual_speed * reach, fastest / 2.0);
  if (actuator.speed > fastest) speed->reject("no more than the velocity limit");
  actuator.tolerance = tolerance ? tolerance->positive(controlled) : usual_tolerance * reach;
  return actuator;
}

SignalChannel read_signal(const Field& table, bool is_input) {
  table.allow_keys({"name", "unit", "range", "factor", "slot", "resting"});
  const auto written = table.find("unit");
  const std::optional<Unit> unit = written ? parse_unit(written->text()) : Unit{};
  if (!unit) written->reject("a unit, such as V, A, mm or m/s2");
  const auto in_si = [&](Range range) {
    return Range{range.least * unit->in_si, range.most * unit->in_si};
  };
  SignalChannel signal{table.at("name").name(), si_unit(unit->dimension)};
  if (is_input || table.find("range")) signal.range = in_si(read_range(table.at("range"), {}));
  signal.factor = read_factor(table, "factor", {}) * unit->in_si;
  if (const auto resting = table.find("resting")) {
    if (!is_input) resting->fail("only an input has a resting value.");
    signal.resting_value = resting->number() * unit->in_si;
  }
  if (is_input && !signal.range.holds(signal.resting_value)) {
    table.fail("the input's resting value, 0 unless it is given, must be within its range.");
  }
  return signal;
}

/// Gives each channel the slot that it names, or else the first free one. Returns those taken.
template <typename Channel>
std::vector<Dof> read_slots(const std::vector<Field>& tables, std::vector<Channel>& channels,
                            std::vector<Dof> taken) {
  for (const bool is_named : {true, false}) {
    for (std::size_t i = 0; i < tables.size(); ++i) {
      if (tables[i].find("slot").has_value() != is_named) continue;
      Dof& slot = channels[i].slot = is_named ? tables[i].at("slot").dof() : Dof::ux;
      while (!is_named && slot != Dof::rz && std::ranges::count(taken, slot) > 0) {
        slot = static_cast<Dof>(static_cast<int>(slot) + 1);
      }
      if (std::ranges::count(taken, slot) > 0) {
        tables[i].fail(
            fmt::format("the slot {} is taken; the LabView protocol has six.", name_of(slot)));
      }
      taken.push_back(slot);
    }
  }
  return taken;
}

template <typename Channel, typename Read>
std::vector<Channel> read_all(const std::vector<Field>& tables, Read read) {
  std::vector<Channel> channels;
  for (const Field& table : tables) {
    if (channels.size() == most_channels)
      table.fail(fmt::format("there are over {} of these.", most_channels));
    const std::vector<std::string> earlier = names_of(channels);
    channels.push_back(read(table));
    if (find_name(earlier, channels.back().name)) table.at("name").reject("a name of its own");
  }
  return channels;
}

}  // namespace

void read_channels(const Field& file, LabSettings& settings) {
  Channels& channels = settings.channels;
  const std::vector<Field> actuators = file.at("actuator").items();
  const std::vector<Field> inputs = file.items("input");
  const std::vector<Field> outputs = file.items("output");
  channels.inputs =
      read_all<SignalChannel>(inputs, [](const Field& table) { return read_signal(table, true); });
  channels.outputs = read_all<SignalChannel>(
      outputs, [](const Field& table) { return read_signal(table, false); });
  channels.actuators = read_all<Actuator>(
      actuators, [&](const Field& table) { return read_actuator(table, settings); });
  if (settings.controller.protocol != "labview") return;
  const std::vector<Dof> taken = read_slots(actuators, channels.actuators, {});
  read_slots(inputs, channels.inputs, taken);
  read_slots(outputs, channels.outputs, taken);
}

}  // namespace seam::lab
