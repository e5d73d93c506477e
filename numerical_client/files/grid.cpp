#include <fmt/core.h>

#include "numerical_client/files/structure.hpp"

namespace seam::solver {
namespace {

constexpr std::int64_t most_joints = 100'000;
constexpr std::size_t most_dofs = 300'000;
/// Of the DOFs times those in the smallest cross-section, which the factor's size follows.
constexpr double most_band = 3e8;

/// The coordinates of grid lines, from a list of spacings or from { count, length }.
Vector read_lines(const Field& field) {
  Vector lines = {0.0};
  for (const Field& item : field.items()) {
    if (item.is_table()) item.allow_keys({"count", "length"});
    const std::int64_t count = item.is_table() ? item.at("count").integer(1, most_joints) : 1;
    const double length = (item.is_table() ? item.at("length") : item).positive(dimension::length);
    for (std::int64_t i = 0; i < count; ++i) lines.push_back(lines.back() + length);
    if (std::ssize(lines) > most_joints)
      field.reject(fmt::format("under {} spacings", most_joints));
  }
  return lines;
}

/// A value for each storey, from one value or a list. { count, KEY } stands for several the same.
std::vector<Field> read_by_storey(const Field& field, const std::string& key, std::size_t storeys) {
  std::vector<Field> values;
  for (const Field& item : field.items()) {
    if (item.is_table()) item.allow_keys({"count", key});
    const std::size_t count = item.is_table() ? item.at("count").integer(1, most_joints) : 1;
    values.insert(values.end(), field.is_list() ? count : storeys,
                  item.is_table() ? item.at(key) : item);
    if (values.size() > storeys) break;
  }
  if (values.size() != storeys) {
    field.reject(fmt::format("one {}, or one for each of the {} storeys", key, storeys));
  }
  return values;
}

/// Building the members of a grid that is too large to factor would itself take gigabytes.
void check_size(const Field& table, std::array<std::int64_t, 3> lines, std::size_t joint_dofs) {
  const std::int64_t joints = lines[0] * lines[1] * lines[2];
  if (joints > most_joints) {
    table.fail(fmt::format("the grid has {} joints; the most is {}.", joints, most_joints));
  }
  const std::size_t dofs = joints * joint_dofs;
  const std::size_t across = dofs / std::ranges::max(lines);
  if (dofs <= most_dofs && static_cast<double>(dofs * across) <= most_band) return;
  table.fail(fmt::format(
      "the grid has {} DOFs, and {} in its smallest cross-section. The most is {} DOFs, and {:g} "
      "for the product of the two, or solving it would take gigabytes. Take fewer bays or storeys.",
      dofs, across, most_dofs, most_band));
}

}  // namespace

Grid::Grid(Structure& structure, const Field& table)
    : table_(table), vertical_(std::ranges::count(structure.dofs(), Dof::uz) > 0 ? 2 : 1) {
  table.allow_keys(
      {"bays_x", "bays_y", "storeys", "columns", "beams", "floor_mass", "rigid_floors", "omit"});
  const auto bays_y = table.find("bays_y");
  if (bays_y && structure.dofs().size() < 6) {
    bays_y->fail(
        "bays_y makes a frame in 3D, whose dofs must be all of ux, uy, uz, rx, ry and rz.");
  }
  xs_ = read_lines(table.at("bays_x"));
  ys_ = bays_y ? read_lines(*bays_y) : Vector{0.0};
  const Vector heights = read_lines(table.at("storeys"));
  const std::size_t storeys = heights.size() - 1;
  check_size(table, {std::ssize(xs_), std::ssize(ys_), std::ssize(heights)},
             structure.dofs().size());
  const auto mass = table.find("floor_mass");
  const std::vector<Field> masses =
      mass ? read_by_storey(*mass, "mass", storeys) : std::vector<Field>{};
  for (std::size_t floor = 0; floor <= storeys; ++floor) {
    add_floor(structure, floor, heights[floor],
              mass && floor > 0 ? masses[floor - 1].non_negative(dimension::mass) : 0.0);
  }
}

void Grid::add_floor(Structure& structure, std::size_t floor, double height, double mass) {
  const auto place = [&](double x, double y) {
    return vertical_ == 2 ? Vector3{x, y, height} : Vector3{x, height, 0.0};
  };
  std::vector<int> joints;
  for (std::size_t x = 0; x < xs_.size(); ++x) {
    for (std::size_t y = 0; y < ys_.size(); ++y) {
      const std::string name =
          fmt::format("f{}_x{}", floor, x) + (ys_.size() > 1 ? fmt::format("_y{}", y) : "");
      joints.push_back(structure.add_point(name, place(xs_[x], ys_[y])));
      structure.add_mass(joints.back(), mass / static_cast<double>(xs_.size() * ys_.size()));
      if (floor == 0) structure.set_fixed(joints.back(), structure.dofs());
    }
  }
  first_joints_.push_back(joints.front());
  const auto rigid = table_.find("rigid_floors");
  if (floor == 0 || !rigid || !rigid->boolean()) return;
  const int leader =
      structure.add_point(fmt::format("f{}", floor), place(xs_.back() / 2.0, ys_.back() / 2.0));
  structure.tie_floor(*rigid, leader, joints, vertical_);
}

int Grid::joint(std::size_t floor, std::size_t x, std::size_t y) const {
  return first_joints_[floor] + static_cast<int>(x * ys_.size() + y);
}

void Grid::add_members(Structure& structure) const {
  std::map<std::pair<int, int>, Field> omitted;
  for (const Field& pair : table_.items("omit")) {
    const std::array<int, 2> ends = structure.ends(pair);
    omitted.emplace(std::minmax(ends[0], ends[1]), pair);
  }
  const auto add = [&](const BeamType& type, int first, int second) {
    if (omitted.erase({first, second}) == 0) type.add(structure, {first, second});
  };
  const std::size_t storeys = first_joints_.size() - 1;
  const std::vector<Field> columns = read_by_storey(table_.at("columns"), "section", storeys);
  const std::vector<Field> beams = read_by_storey(table_.at("beams"), "section", storeys);
  for (std::size_t floor = 1; floor <= storeys; ++floor) {
    const BeamType column(structure, structure.section(columns[floor - 1]));
    const BeamType beam(structure, structure.section(beams[floor - 1]));
    for (std::size_t x = 0; x < xs_.size(); ++x) {
      for (std::size_t y = 0; y < ys_.size(); ++y) {
        add(column, joint(floor - 1, x, y), joint(floor, x, y));
        if (x > 0) add(beam, joint(floor, x - 1, y), joint(floor, x, y));
        if (y > 0) add(beam, joint(floor, x, y - 1), joint(floor, x, y));
      }
    }
  }
  if (!omitted.empty()) omitted.begin()->second.reject("the two ends of one of the grid's members");
}

}  // namespace seam::solver
