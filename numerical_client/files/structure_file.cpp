#include <set>

#include <fmt/core.h>

#include "core/names.hpp"
#include "numerical_client/files/finish.hpp"
#include "numerical_client/files/structure.hpp"
#include "numerical_client/kinds.hpp"

namespace seam::solver {
namespace {

Field name_in(const Field& item) {
  if (!item.is_table()) return item;
  item.allow_keys({"point", "dofs"});
  return item.at("point");
}

/// Where no point has coordinates, those of the interface need no table.
void add_bare_interface_points(Structure& structure) {
  const Field& file = structure.file();
  if (file.find("grid") || file.find("beam") || file.find("truss")) return;
  for (const Field& item : file.at("interface").items()) {
    const std::string name = name_in(item).name();
    if (!structure.find_point(name)) structure.add_point(name, std::nullopt);
  }
}

void read_rigid_floor(Structure& structure, const Field& table) {
  table.allow_keys({"leader", "points", "normal"});
  const bool has_z = std::ranges::count(structure.dofs(), Dof::uz) > 0;
  const auto normal = has_z ? table.find("normal") : table.at("normal");
  std::vector<int> points;
  for (const Field& name : table.at("points").items()) points.push_back(structure.point(name));
  structure.tie_floor(table, structure.point(table.at("leader")), points,
                      normal ? normal->choice(Keys{"x", "y", "z"}) : 2);
}

void read_interface(Structure& structure, const Field& list) {
  Builder& builder = structure.builder();
  std::set<int> seen;
  for (const Field& item : list.items()) {
    const Field name = name_in(item);
    const int point = structure.point(name);
    if (!seen.insert(point).second) name.reject("each point once");
    const auto chosen = item.is_table() ? item.find("dofs") : std::nullopt;
    std::vector<Dof> dofs;
    for (const Dof dof : chosen ? chosen->dofs() : structure.dofs()) {
      if (!builder.is_tied(point, dof) && !builder.motion(point, dof).terms.empty()) {
        dofs.push_back(dof);
      } else if (chosen) {
        chosen->fail(fmt::format(
            "{} of '{}' cannot be in the interface: it is fixed, follows a rigid floor, or is not "
            "among the file's dofs.",
            name_of(dof), name.text()));
      }
    }
    if (dofs.empty()) name.reject("a point that is free to move");
    builder.expose(point, dofs);
  }
  if (seen.empty()) list.reject("at least one point");
}

void read_output(Structure& structure, const Field& table) {
  table.allow_keys({"name", "point", "between", "dof", "quantity"});
  const auto between = table.find("between");
  if (between && table.find("point")) table.fail("an output takes point or between, not both.");
  const std::array ends = between
                              ? structure.ends(*between)
                              : std::array{Structure::ground, structure.point(table.at("point"))};
  const Dof dof = structure.dof(table, table.find("dof"));
  add_motion_output(structure.builder(), table, dof, structure.relative_motion(table, ends, dof),
                    ends[0] == Structure::ground);
}

}  // namespace

Model read_structure_model(const Field& file) {
  file.allow_keys(large_model_keys + Keys{"dofs", "interface", "point", "grid", "rigid_floor",
                                          "section", "spring", "truss", "beam", "output"});
  Structure structure(file);
  std::optional<Grid> grid;
  if (const auto table = file.find("grid")) grid.emplace(structure, *table);
  for (const Field& table : file.items("point")) structure.read_point(table);
  add_bare_interface_points(structure);
  for (const Field& table : file.items("rigid_floor")) read_rigid_floor(structure, table);
  structure.fix_supports();
  read_interface(structure, file.at("interface"));

  if (grid) grid->add_members(structure);
  std::set<std::string> names;
  for (const auto& [key, read] :
       {std::pair{"spring", &read_spring_table}, std::pair{"truss", &read_truss_table},
        std::pair{"beam", &read_beam_table}, std::pair{"output", &read_output}}) {
    for (const Field& table : file.items(key)) {
      const std::size_t known = structure.builder().outputs().size();
      read(structure, table);
      const std::vector<Signal>& outputs = structure.builder().outputs();
      for (std::size_t i = known; i < outputs.size(); ++i) {
        if (names.insert(lower_case(outputs[i].name)).second) continue;
        table.at("name").reject("another name",
                                fmt::format("The output {} exists already.", outputs[i].name));
      }
    }
  }
  return finish_model(file, structure.builder().build("structure"));
}

SubstructureFactory read_structure_node(const Field& file) {
  return factory_of(file, read_structure_model(file));
}

}  // namespace seam::solver
