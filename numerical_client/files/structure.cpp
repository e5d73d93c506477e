#include "core/names.hpp"
#include "numerical_client/files/finish.hpp"
#include "numerical_client/kinds.hpp"

namespace seam {

SubstructureFactory read_structure_node(const Field& file) {
  file.allow_keys(common_keys + Keys{"dofs", "interface", "point", "spring"});
  const std::vector<Dof> dofs = file.at("dofs").dofs();
  Builder builder;
  Keys names = {"ground"};
  builder.add_point({"ground", {}});
  for (const Field& item : file.at("interface").items()) {
    names.push_back(item.name());
    builder.expose(builder.add_point({item.name(), dofs}), dofs);
  }
  for (const Field& table : file.items("spring")) {
    const Dof dof = read_dof(table);
    table.allow_keys(spring_keys(dof) + Keys{"between", "dof"});
    const std::vector<Field> ends = table.at("between").items();
    if (ends.size() != 2) table.at("between").reject("two points");
    const auto motion = [&](const Field& end) {
      return builder.motion(static_cast<int>(end.choice(names)), dof);
    };
    const Spring spring = read_spring(table, dof);
    builder.add_spring(motion(ends[1]) - motion(ends[0]), spring.law, spring.dashpot);
  }
  return finish_model(file, builder.build("structure"));
}

}  // namespace seam
