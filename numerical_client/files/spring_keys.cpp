#include "numerical_client/files/spring_keys.hpp"

#include <fmt/core.h>

seam::Dof seam::read_dof(const Field& table) {
  const auto field = table.find("dof");
  return field ? field->dof() : Dof::ux;
}

namespace seam::solver {
namespace {

const Keys law_names = {"elastic", "bilinear", "bouc-wen"};
const Keys shape_keys = {"a", "beta", "gamma", "n"};

Keys yield_keys(Dof dof) {
  const Measures& measures = Measures::of(dof);
  return {"yield_" + measures.force_name, "yield_" + measures.deformation_name, "hardening"};
}

void refuse_keys(const FindKey& find, const Keys& keys, std::string_view laws) {
  for (const std::string& key : keys) {
    if (const auto field = find(key)) {
      field->fail(
          fmt::format("{} has no effect on this law. Set law = {}, or remove it.", key, laws));
    }
  }
}

double read_yield_deformation(const Field& law, const FindKey& find, Dof dof, double stiffness) {
  const Keys keys = yield_keys(dof);
  const auto force = find(keys[0]);
  const auto deformation = find(keys[1]);
  if (force.has_value() == deformation.has_value()) {
    law.fail(fmt::format("a {} law needs either {} or {}{}.", law.text(), keys[0], keys[1],
                         force ? ", not both" : ""));
  }
  return force ? force->positive(Measures::of(dof).force) / stiffness
               : deformation->positive(Measures::of(dof).deformation);
}

}  // namespace

const Measures& Measures::of(Dof dof) {
  static const Measures along{
      dimension::length, dimension::force, "displacement", "force", "m", "N"};
  static const Measures about{
      dimension::none, dimension::moment, "rotation", "moment", "rad", "N m"};
  return is_rotation(dof) ? about : along;
}

Keys spring_keys(Dof dof) {
  return Keys{"law", "stiffness", "damping"} + yield_keys(dof) + shape_keys;
}

BoucWen read_bouc_wen(const FindKey& find, BoucWenValues values, bool z_is_length) {
  if (const auto n = find("n")) values.n = n->within(1.0, 100.0);
  if (const auto a = find("a")) values.a = a->positive();
  const auto coefficient = [&](const Field& field) {
    const double written = field.number();
    if (!z_is_length || written == 0.0) return written;
    return written / std::pow(unit_of(field, dimension::length), values.n);
  };
  const auto beta = find("beta");
  const auto gamma = find("gamma");
  if (beta) values.beta = coefficient(*beta);
  if (gamma) values.gamma = coefficient(*gamma);
  if (values.gamma < 0.0)
    gamma->reject("0 or a number above it", "The loop would give out energy.");
  if (!(values.beta + values.gamma > 1e-3 * values.gamma)) {
    (beta ? beta : gamma)->reject("beta + gamma above 0", "The force would grow without bound.");
  }
  return {values.a, values.beta, values.gamma, values.n};
}

Spring read_spring(const Field& table, const FindKey& find, Dof dof, double stiffness) {
  const Dimension per_deformation = Measures::of(dof).force / Measures::of(dof).deformation;
  Spring spring{{.stiffness = stiffness}};
  Law& law = spring.law;
  if (const auto field = find("stiffness")) law.stiffness = field->positive(per_deformation);
  if (const auto field = find("damping")) {
    spring.dashpot = field->non_negative(per_deformation * dimension::time);
  }
  const auto name = find("law");
  if (name) law.kind = static_cast<Law::Kind>(name->choice(law_names));
  if (law.stiffness == 0.0 && (name || !find("damping"))) table.at("stiffness");

  if (law.kind != Law::Kind::bouc_wen) refuse_keys(find, shape_keys, "\"bouc-wen\"");
  if (law.kind == Law::Kind::elastic) {
    refuse_keys(find, yield_keys(dof), "\"bilinear\" or \"bouc-wen\"");
    return spring;
  }
  law.yield_deformation = read_yield_deformation(*name, find, dof, law.stiffness);
  const auto hardening = find("hardening");
  law.hardening = hardening ? hardening->number() : 0.0;
  if (std::abs(law.hardening) > 1.0) {
    hardening->reject("a number from -1 to 1",
                      "It is the stiffness after yield over that before, such as 0.02.");
  }
  law.shape = read_bouc_wen(find, {.a = 1.0, .beta = 0.5, .gamma = 0.5, .n = 2.0}, false);
  return spring;
}

Spring read_spring(const Field& table, Dof dof, double stiffness) {
  return read_spring(
      table, [&](std::string_view key) { return table.find(key); }, dof, stiffness);
}

Dimension mass_dimension(Dof dof) {
  return is_rotation(dof) ? dimension::rotary_inertia : dimension::mass;
}

double read_damping_ratio(const Field& field) {
  if (field.non_negative() >= 1.0) field.reject("a number below 1", "For 5%, write 0.05.");
  return field.number();
}

double unit_of(const Field& number, Dimension dimension) {
  return number.number(dimension) / number.number();
}

}  // namespace seam::solver
