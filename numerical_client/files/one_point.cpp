// The kinds that act at one DOF of one point.

#include "numerical_client/files/finish.hpp"
#include "numerical_client/kinds.hpp"

namespace seam::solver {
namespace {

struct OnePoint {
  OnePoint(const Field& file, const Keys& keys) : dof(read_dof(file)) {
    file.allow_keys(common_keys + Keys{"dof"} + keys);
    point = builder.add_point({"end", {dof}});
    builder.expose(point, {dof});
  }

  SubstructureFactory finish(const Field& file, std::string kind) const {
    return factory_of(file, finish_model(file, builder.build(std::move(kind))));
  }

  Dof dof;
  Builder builder;
  int point = 0;
};

SubstructureFactory read_link(const Field& file, const Keys& keys, std::string kind) {
  OnePoint one(file, keys);
  const Spring spring = read_spring(file, one.dof);
  one.builder.add_spring(one.builder.motion(one.point, one.dof), spring.law, spring.dashpot);
  return one.finish(file, std::move(kind));
}

}  // namespace

SubstructureFactory read_spring_node(const Field& file) {
  return read_link(file, spring_keys(read_dof(file)), "spring");
}

SubstructureFactory read_dashpot_node(const Field& file) {
  file.allow_keys(common_keys + Keys{"dof", "damping"});
  file.at("damping");
  return read_link(file, {"damping"}, "dashpot");
}

SubstructureFactory read_mass_node(const Field& file) {
  OnePoint one(file, {"mass"});
  one.builder.add_mass(one.point, one.dof, file.at("mass").positive(mass_dimension(one.dof)));
  return one.finish(file, "mass");
}

SubstructureFactory read_tuned_mass_node(const Field& file) {
  OnePoint one(file, spring_keys(read_dof(file)) + Keys{"mass", "damping_ratio"});
  const double mass = file.at("mass").positive(mass_dimension(one.dof));
  file.at("stiffness");
  Spring spring = read_spring(file, one.dof);
  if (const auto ratio = file.find("damping_ratio")) {
    if (file.find("damping")) ratio->fail("give damping or damping_ratio, not both.");
    spring.dashpot = 2.0 * read_damping_ratio(*ratio) * std::sqrt(spring.law.stiffness * mass);
  }
  Builder& builder = one.builder;
  const int bob = builder.add_point({"mass", {one.dof}});
  builder.add_mass(bob, one.dof, mass);
  const Form stroke = builder.motion(bob, one.dof) - builder.motion(one.point, one.dof);
  builder.add_spring(stroke, spring.law, spring.dashpot);
  builder.add_output({"stroke", Measures::of(one.dof).deformation_unit}, {stroke});
  return one.finish(file, "tuned-mass");
}

}  // namespace seam::solver
