#include "substructure_server/hardware/lab_file.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/files/matrix_field.hpp"
#include "core/names.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"

namespace seam::lab {
namespace {

using Mode = MotionSettings::Mode;

Address read_address(const Field& field) {
  const std::optional<Address> address = Address::parse(field.text());
  if (!address) field.reject("HOST:PORT");
  return *address;
}

void read_seconds(const Field& table, std::string_view key, double& seconds, double most = 3600.0) {
  if (const auto field = table.find(key)) seconds = field->within(0.0, most);
}

Compensation read_compensation(const Field& table) {
  Compensation compensation;
  if (const auto method = table.find("compensation")) {
    compensation.method = static_cast<Compensation::Method>(
        method->choice(std::vector<std::string>{"adaptive", "polynomial", "none"}));
  }
  if (compensation.method == Compensation::Method::none) return compensation;
  if (!table.find("delay"))
    table.fail("compensation needs the actuators' delay in seconds, as far as it is known.");
  read_seconds(table, "delay", compensation.delay, 0.5);
  compensation.most_delay = std::max(3.0 * compensation.delay, 0.01);
  if (const auto most = table.find("max_delay"))
    compensation.most_delay = most->within(compensation.delay, 1.5);
  if (const auto window = table.find("window")) compensation.window = window->within(0.1, 100.0);
  return compensation;
}

MotionSettings read_motion(const std::optional<Field>& table) {
  MotionSettings motion;
  if (!table) return motion;
  if (const auto mode = table->find("mode")) {
    motion.mode = static_cast<Mode>(
        mode->choice(std::vector<std::string>{"ramp-and-hold", "continuous", "real-time"}));
  }
  std::vector<std::string> keys = {"mode", "ramp_time", "hold_time", "settle_time", "readings"};
  if (motion.mode == Mode::real_time) {
    keys.insert(keys.end(), {"compensation", "delay", "max_delay", "window", "silence",
                             "max_missed", "stop_time"});
  }
  table->allow_keys(keys);
  if (motion.mode == Mode::real_time) motion.compensation = read_compensation(*table);
  if (motion.mode == Mode::continuous) table->at("ramp_time").positive();
  read_seconds(*table, "ramp_time", motion.ramp_time);
  read_seconds(*table, "hold_time", motion.hold_time);
  read_seconds(*table, "settle_time", motion.settle_time);
  read_seconds(*table, "silence", motion.silence, 2.0);
  read_seconds(*table, "stop_time", motion.stop_time, 2.0);
  if (const auto readings = table->find("readings"))
    motion.readings = static_cast<int>(readings->integer(1, 100'000));
  if (const auto missed = table->find("max_missed")) motion.most_missed = missed->within(0.0, 1.0);
  return motion;
}

ControllerSettings read_controller(const Field& table, Mode mode) {
  table.allow_keys({"protocol", "address", "rate", "timeout", "control_point"});
  std::vector<std::string> protocols = names_of(adapters());
  protocols.emplace_back("simulated");
  ControllerSettings controller{protocols[table.at("protocol").choice(protocols)]};
  if (!controller.is_simulated()) controller.address = read_address(table.at("address"));
  const bool is_real_time = mode == Mode::real_time;
  if (is_real_time || table.find("rate"))
    controller.tick = 1.0 / table.at("rate").within(0.01, 50'000.0);
  controller.timeout = table.find("timeout") ? table.at("timeout").within(1e-3, 3600.0)
                       : is_real_time        ? 0.1
                                             : 10.0;
  if (const auto name = table.find("control_point")) controller.control_point = name->text();
  return controller;
}

Simulation read_simulation(const std::optional<Field>& table, const MotionSettings& motion) {
  Simulation simulation;
  const auto read = [&](std::string_view key, double& value, auto parse) {
    if (const auto field = table ? table->find(key) : std::nullopt) value = parse(*field);
  };
  if (table) {
    table->allow_keys({"dead_time", "drift_time", "bandwidth", "damping_ratio", "max_velocity",
                       "max_stroke", "displacement_noise", "force_noise", "position", "seed",
                       "clock", "arm"});
  }
  read("bandwidth", simulation.bandwidth,
       [](const Field& field) { return field.within(0.01, 1e4); });
  read("damping_ratio", simulation.damping_ratio,
       [](const Field& field) { return field.within(0.01, 10.0); });
  read("drift_time", simulation.drift_time, [](const Field& field) { return field.positive(); });
  read("max_velocity", simulation.most_velocity,
       [](const Field& field) { return field.positive(dimension::length); });
  read("max_stroke", simulation.most_stroke,
       [](const Field& field) { return field.positive(dimension::length); });
  read("position", simulation.position,
       [](const Field& field) { return field.number(dimension::length); });
  read("displacement_noise", simulation.displacement_noise,
       [](const Field& field) { return field.non_negative(dimension::length); });
  read("force_noise", simulation.force_noise,
       [](const Field& field) { return field.non_negative(dimension::force); });

  // Unless told, the dead time makes up the delay that the compensation expects.
  const double lag = simulation.damping_ratio / (std::numbers::pi * simulation.bandwidth);
  simulation.dead_time = simulation.last_dead_time = std::max(0.0, motion.compensation.delay - lag);
  if (!table) return simulation;
  if (const auto field = table->find("dead_time")) {
    const std::vector<Field> times = field->items();
    if (times.empty() || times.size() > 2)
      field->reject("seconds, or [first, last] for one that drifts");
    simulation.dead_time = times.front().within(0.0, 1.0);
    simulation.last_dead_time = times.back().within(0.0, 1.0);
  }
  if (const auto seed = table->find("seed"))
    simulation.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  if (const auto clock = table->find("clock")) {
    simulation.keeps_wall_time = clock->choice(std::vector<std::string>{"simulated", "wall"}) == 1;
  }
  if (const auto arm = table->find("arm")) simulation.arms_itself = arm->boolean();
  return simulation;
}

void read_model(const Field& field, const NodeLoader& load, LabSettings& settings) {
  // A laboratory that named itself, or another, as its model would be read without end.
  thread_local bool is_within_model = false;
  if (std::exchange(is_within_model, true))
    field.reject("no model here, since a model cannot be a laboratory");
  const std::unique_ptr<bool, void (*)(bool*)> leave(&is_within_model,
                                                     [](bool* flag) { *flag = false; });
  settings.model = load(field.path());
  const std::unique_ptr<Substructure> model = settings.model();
  const Description& description = model->describe();
  const std::vector<Dof> dofs = dofs_of(settings.points);
  if (description.is_hardware ||
      !std::ranges::equal(dofs_of(description.points), dofs, {}, is_rotation, is_rotation)) {
    field.reject(fmt::format("a numerical node with the set-up's DOFs, {}", list_dofs(dofs)));
  }
}

void read_specimen(const Field& table, const NodeLoader& load, LabSettings& settings) {
  table.allow_keys({"model", "stiffness", "damping", "mass"});
  if (const auto model = table.find("model")) read_model(*model, load, settings);
  const std::vector<Dof> dofs = dofs_of(settings.points);
  const auto read = [&](std::string_view key, Dimension of_translation) {
    const auto field = table.find(key);
    if (!field) return SparseMatrix();
    return read_matrix(
        *field, dofs.size(), dofs.size(), "one for each DOF", [&](int row, int column) {
          return of_translation *
                 Dimension{.length = is_rotation(dofs[row]) + is_rotation(dofs[column])};
        });
  };
  for (const char* key : {"damping", "mass"}) {
    if (settings.motion.mode == Mode::real_time || !table.find(key)) continue;
    table.at(key).fail(
        fmt::format("a slow test measures no force of {}. Remove it, and put it in the experiment "
                    "beside the specimen.",
                    key));
  }
  const Dimension stiffness = dimension::force / dimension::length;
  settings.declared = {read("stiffness", stiffness), read("damping", stiffness),
                       read("mass", dimension::mass)};
}

}  // namespace

LabSettings read_lab_settings(const Field& file, const NodeLoader& load) {
  file.allow_keys({"kind", "log", "controller", "motion", "setup", "actuator", "input", "output",
                   "specimen", "trigger", "simulation"});
  LabSettings settings;
  settings.log_folder =
      file.find("log") ? file.file().parent_path() / file.at("log").text() : "runs";
  settings.motion = read_motion(file.find("motion"));
  settings.controller = read_controller(file.at("controller"), settings.motion.mode);
  read_channels(file, settings);
  read_setup(file, settings);
  settings.simulation = read_simulation(file.find("simulation"), settings.motion);
  if (const auto specimen = file.find("specimen")) read_specimen(*specimen, load, settings);
  if (settings.controller.is_simulated() && !settings.model) {
    file.at("controller").fail("a simulated rig needs [specimen] model = \"NODE_FILE\".");
  }
  if (const auto trigger = file.find("trigger")) {
    trigger->allow_keys({"address", "wait"});
    settings.trigger = {read_address(trigger->at("address"))};
    read_seconds(*trigger, "wait", settings.trigger->wait);
    if (settings.trigger->wait > 0.0 && settings.motion.mode != Mode::ramp_and_hold) {
      trigger->at("wait").fail("the rig can wait only in the mode ramp-and-hold.");
    }
  }
  return settings;
}

}  // namespace seam::lab
