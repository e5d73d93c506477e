#include "numerical_client/devices/mr_damper.hpp"
#include "numerical_client/files/spring_keys.hpp"
#include "numerical_client/kinds.hpp"

namespace seam::solver {

SubstructureFactory read_mr_damper_node(const Field& file) {
  struct Parameter {
    std::string name;
    double MrDamper::*value;
    Dimension dimension;
    double (Field::*read)(Dimension) const = &Field::non_negative;
  };
  constexpr Dimension stiffness = dimension::force / dimension::length;
  constexpr Dimension damping = stiffness * dimension::time;
  const std::vector<Parameter> parameters = {
      {"c0a", &MrDamper::c0a, damping},
      {"c0b", &MrDamper::c0b, damping},
      {"c1a", &MrDamper::c1a, damping, &Field::positive},
      {"c1b", &MrDamper::c1b, damping},
      {"alpha_a", &MrDamper::alpha_a, stiffness},
      {"alpha_b", &MrDamper::alpha_b, stiffness},
      {"k0", &MrDamper::k0, stiffness},
      {"k1", &MrDamper::k1, stiffness},
      {"x0", &MrDamper::x0, dimension::length, &Field::number},
      {"eta", &MrDamper::eta, {}, &Field::positive},
      {"force_factor", &MrDamper::force_factor, {}, &Field::positive},
      {"voltage", &MrDamper::voltage, {}},
  };
  Keys keys = {"kind", "title", "dof", "a", "beta", "gamma", "n"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  file.allow_keys(keys);

  MrDamper damper{.dof = read_dof(file)};
  if (is_rotation(damper.dof)) file.at("dof").reject("ux, uy or uz");
  for (const Parameter& parameter : parameters) {
    if (const auto field = file.find(parameter.name)) {
      damper.*parameter.value = (*field.*parameter.read)(parameter.dimension);
    }
  }
  damper.hysteresis =
      read_bouc_wen([&](std::string_view key) { return file.find(key); },
                    {.a = 301.0, .beta = 3.63e6, .gamma = 3.63e6, .n = 2.0}, /*z_is_length=*/true);
  return [damper] { return make_mr_damper(damper); };
}

}  // namespace seam::solver
