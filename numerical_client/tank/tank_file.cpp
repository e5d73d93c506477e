#include "numerical_client/files/spring_keys.hpp"
#include "numerical_client/tank/tank.hpp"

namespace seam {
namespace {

constexpr double water_density = 1000.0;

Dof read_direction(const Field& file) {
  const Dof dof = read_dof(file);
  if (is_rotation(dof)) file.at("dof").reject("a horizontal direction, such as ux");
  return dof;
}

double read_size(const Field& field) {
  const double size = field.positive(dimension::length);
  if (size < 1e-3 || size > 1e3)
    field.reject("a size from 1 mm to 1 km", "Check the file's units.");
  return size;
}

TankShape read_shape(const Field& file) {
  TankShape shape{read_size(file.at("length")), read_size(file.at("depth"))};
  if (const auto mass = file.find("mass")) {
    shape.mass = mass->positive(dimension::mass);
  } else if (const auto width = file.find("width")) {
    shape.mass = water_density * shape.length * shape.depth * read_size(*width);
  } else {
    file.fail("give the liquid's mass, or the width of a tank of water.");
  }
  return shape;
}

}  // namespace

SubstructureFactory read_sloshing_tank_node(const Field& file) {
  file.allow_keys({"kind", "title", "dof", "length", "depth", "width", "mass", "viscosity",
                   "contamination", "cells"});
  const TankShape shape = read_shape(file);
  if (shape.depth > 0.3 * shape.length) {
    file.at("depth").reject("at most 0.3 of the length, for the water to be shallow",
                            "For a deeper tank, use kind = \"housner-tank\".");
  }
  ShallowWaterOptions options{.width = shape.length};
  if (const auto width = file.find("width")) options.width = read_size(*width);
  if (const auto viscosity = file.find("viscosity")) {
    options.viscosity = viscosity->non_negative(dimension::length * dimension::velocity);
    if (options.viscosity > 1e-2) {
      viscosity->reject("a kinematic viscosity of at most 0.01 m2/s", "That of water is 1e-6.");
    }
  }
  if (const auto share = file.find("contamination")) options.contamination = share->within(0, 2);
  if (const auto cells = file.find("cells")) {
    options.cells = static_cast<int>(cells->integer(8, 2000));
  }
  return [shape, options, dof = read_direction(file)] {
    return make_tank("sloshing-tank", shallow_water_liquid(shape, options), dof);
  };
}

SubstructureFactory read_housner_tank_node(const Field& file) {
  file.allow_keys({"kind", "title", "dof", "length", "depth", "width", "mass", "damping_ratio"});
  const TankShape shape = read_shape(file);
  const auto ratio = file.find("damping_ratio");
  const double damping_ratio = ratio ? solver::read_damping_ratio(*ratio) : 0.005;
  return [shape, damping_ratio, dof = read_direction(file)] {
    return make_tank("housner-tank", housner_liquid(shape, damping_ratio), dof);
  };
}

}  // namespace seam
