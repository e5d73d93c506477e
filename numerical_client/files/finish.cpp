#include "numerical_client/files/finish.hpp"

#include <numbers>

#include "core/dynamics/modes.hpp"
#include "core/error.hpp"

namespace seam::solver {
namespace {

Rayleigh read_rayleigh(const Field& table) {
  table.allow_keys({"ratio", "periods", "mass_factor", "stiffness_factor"});
  const auto mass = table.find("mass_factor");
  const auto stiffness = table.find("stiffness_factor");
  if (mass || stiffness) {
    if (table.find("ratio") || table.find("periods")) {
      table.fail("give ratio and periods, or mass_factor and stiffness_factor, not both.");
    }
    return {mass ? mass->non_negative() : 0.0, stiffness ? stiffness->non_negative() : 0.0};
  }
  const double ratio = read_damping_ratio(table.at("ratio"));
  const std::vector<Field> periods = table.at("periods").items();
  if (periods.size() != 2 || periods[0].positive() == periods[1].positive()) {
    table.at("periods").reject("two different periods in seconds, such as [2.0, 0.4]");
  }
  const auto frequency = [](const Field& period) {
    return 2.0 * std::numbers::pi / period.number();
  };
  return Rayleigh::through(frequency(periods[0]), ratio, frequency(periods[1]), ratio);
}

}  // namespace

Model finish_model(const Field& file, Builder::Built built) {
  Model& model = built.model;
  if (const auto step = file.find("inner_step")) model.inner_step = step->positive();
  if (const auto table = file.find("rayleigh")) {
    const Rayleigh rayleigh = read_rayleigh(*table);
    model.linear.damping = model.linear.damping + rayleigh.mass_factor * model.linear.mass +
                           rayleigh.stiffness_factor * built.damped_stiffness;
  }
  return std::move(model);
}

SubstructureFactory factory_of(const Field& file, Model model) {
  try {
    return factory_of(std::move(model));
  } catch (const Error& error) {
    file.fail(error.what());
  }
}

void add_motion_output(Builder& builder, const Field& table, Dof dof, const Form& motion,
                       bool is_against_ground) {
  const auto field = table.find("quantity");
  const std::size_t chosen =
      field
          ? field->choice(Keys{"displacement", "velocity", "acceleration", "absolute_acceleration"})
          : 0;
  const std::size_t order = std::min<std::size_t>(chosen, 2);
  Quantity quantity;
  quantity.*std::array{&Quantity::displacement, &Quantity::velocity,
                       &Quantity::acceleration}[order] = motion;
  if (chosen == 3 && is_against_ground && !is_rotation(dof)) {
    quantity.ground_acceleration = {{{static_cast<int>(dof), 1.0}}};
  }
  builder.add_output({table.at("name").name(),
                      Measures::of(dof).deformation_unit + std::array{"", "/s", "/s2"}[order]},
                     quantity);
}

}  // namespace seam::solver
