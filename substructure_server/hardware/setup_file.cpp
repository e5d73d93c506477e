#include <algorithm>
#include <numbers>

#include "core/files/matrix_field.hpp"
#include "core/names.hpp"
#include "substructure_server/hardware/lab_file.hpp"

namespace seam::lab {
namespace {

/// What each kind of set-up reads.
struct SetupFile {
  Field table;
  std::vector<Field> actuators;
  LabSettings& settings;

  /// One point, with the DOFs that the table gives, or else `usual`: as many, and of the same
  /// kinds.
  std::vector<Dof> read_dofs(const std::vector<Dof>& usual) const {
    const auto field = table.find("dofs");
    const std::vector<Dof> dofs = field ? field->dofs() : usual;
    if (usual.size() > 1 ? !std::ranges::equal(dofs, usual, {}, is_rotation, is_rotation)
                         : dofs.size() != 1) {
      field->reject(fmt::format("{} DOF(s), of the kinds of: {}", usual.size(), list_dofs(usual)));
    }
    settings.points = {{"specimen", dofs}};
    return dofs;
  }

  void require_actuators(std::size_t count) const {
    if (actuators.size() < count) {
      table.fail(fmt::format("this set-up needs {} [[actuator]] table(s); there are {}.", count,
                             actuators.size()));
    }
  }
};

Kinematics read_one_actuator(const SetupFile& file) {
  file.table.allow_keys({"kind", "dofs"});
  file.require_actuators(1);
  const bool is_rotary = file.settings.channels.actuators[0].is_rotary;
  if (is_rotation(file.read_dofs({is_rotary ? Dof::rz : Dof::ux})[0]) != is_rotary) {
    file.table.at("dofs").reject(
        "a rotation for a rotary actuator, and a translation for any other");
  }
  return Kinematics(SparseMatrix::diagonal(Vector{1.0}));
}

Kinematics read_two_actuators(const SetupFile& file) {
  file.table.allow_keys({"kind", "dofs"});
  file.require_actuators(2);
  file.read_dofs({Dof::ux, Dof::rz});
  const auto arm = [&](std::size_t i) {
    return file.actuators[i].at("arm").number(dimension::length);
  };
  return Kinematics(SparseMatrix(2, 2, {{0, 0, 1.0}, {0, 1, arm(0)}, {1, 0, 1.0}, {1, 1, arm(1)}}));
}

Kinematics read_three_actuators(const SetupFile& file) {
  file.table.allow_keys({"kind", "dofs"});
  file.require_actuators(3);
  file.read_dofs({Dof::ux, Dof::uy, Dof::rz});
  const auto pin = [](const Field& field) {
    const std::vector<Field> place = field.items();
    if (place.size() != 2) field.reject("[x, y], from the specimen's control point");
    return std::array{place[0].number(dimension::length), place[1].number(dimension::length)};
  };
  std::vector<Kinematics::Link> links;
  for (const Field& actuator : std::span(file.actuators).first(3)) {
    links.push_back({pin(actuator.at("base")), pin(actuator.at("head"))});
    if (links.back().base == links.back().head)
      actuator.at("head").reject("another place than its base");
  }
  return Kinematics(std::move(links));
}

Kinematics read_general_matrix(const SetupFile& file) {
  file.table.allow_keys({"kind", "dofs", "points", "matrix", "force_matrix"});
  std::vector<Point>& points = file.settings.points;
  if (const auto several = file.table.find("points")) {
    for (const Field& point : several->entries()) points.push_back({point.key(), point.dofs()});
    if (points.empty() || file.table.find("dofs"))
      several->reject("{ NAME = [DOFS], ... }, in place of dofs");
  } else {
    points = {{"specimen", file.table.at("dofs").dofs()}};
  }
  const std::vector<Dof> dofs = dofs_of(points);
  const std::vector<Actuator>& actuators = file.settings.channels.actuators;
  const auto lever = [&](int actuator, int dof) {
    return displacement_dimension(actuators[actuator].is_rotary ? Dof::rz : Dof::ux) /
           displacement_dimension(dofs[dof]);
  };
  std::optional<SparseMatrix> forces;
  if (const auto field = file.table.find("force_matrix")) {
    forces = read_matrix(*field, dofs.size(), actuators.size(),
                         "a row for each DOF, a column for each load cell",
                         [&](int dof, int actuator) { return lever(actuator, dof); });
  }
  return Kinematics(read_matrix(file.table.at("matrix"), actuators.size(), dofs.size(),
                                "a row for each actuator, a column for each DOF", lever),
                    std::move(forces));
}

Kinematics read_shaking_table(const SetupFile& file) {
  const Field& table = file.table;
  table.allow_keys({"kind", "dofs", "fixture_mass", "accelerometers", "lowest_frequency"});
  LabSettings& settings = file.settings;
  const std::vector<Dof> dofs = table.find("dofs") ? table.at("dofs").dofs() : std::vector{Dof::ux};
  if (std::ranges::any_of(dofs, is_rotation) || file.actuators.size() != dofs.size()) {
    table.fail("a shaking table has translations alone, and one actuator for each.");
  }
  if (settings.motion.mode != MotionSettings::Mode::real_time) {
    table.fail("a shaking table needs [motion] mode = \"real-time\".");
  }
  settings.points = {{"specimen", dofs}};
  const auto lowest = table.find("lowest_frequency");
  settings.table = {table.at("fixture_mass").non_negative(dimension::mass),
                    2.0 * std::numbers::pi * (lowest ? lowest->positive() : 0.02)};
  for (const Field& name : table.items("accelerometers")) {
    settings.table->accelerometers.push_back(name.choice(names_of(settings.channels.outputs)));
    if (settings.channels.outputs[settings.table->accelerometers.back()].unit != "m/s2" ||
        table.items("accelerometers").size() != dofs.size()) {
      name.reject("an output in a unit of acceleration, one for each DOF");
    }
  }
  if (settings.table->fixture_mass > 0.0 && settings.table->accelerometers.empty()) {
    table.fail(
        "the fixture's inertia can only be removed by its measured acceleration. Name the "
        "[[output]] that carries it, as accelerometers = [\"NAME\"].");
  }
  return Kinematics(SparseMatrix::diagonal(Vector(dofs.size(), 1.0)));
}

struct SetupKind {
  std::string name;
  Kinematics (*read)(const SetupFile& file);
};

}  // namespace

void read_setup(const Field& file, LabSettings& settings) {
  static const std::vector<SetupKind> kinds = {{"one-actuator", read_one_actuator},
                                               {"two-actuators", read_two_actuators},
                                               {"three-actuators", read_three_actuators},
                                               {"matrix", read_general_matrix},
                                               {"shaking-table", read_shaking_table}};
  const SetupFile setup{file.at("setup"), file.items("actuator"), settings};
  settings.kinematics = kinds[setup.table.at("kind").choice(names_of(kinds))].read(setup);
  if (!settings.kinematics.is_determinate()) {
    setup.table.fail(
        "the actuators do not fix every DOF, or the load cells do not give every force.");
  }
  for (std::size_t i = settings.kinematics.actuators(); i < setup.actuators.size(); ++i) {
    if (settings.channels.actuators[i].controls_force) continue;
    setup.actuators[i].fail(
        "the set-up has no place for this actuator. Give it a load, or remove it.");
  }
}

}  // namespace seam::lab
