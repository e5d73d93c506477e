#include "numerical_client/solver/members.hpp"

#include <fmt/core.h>

#include "core/dynamics/vectors.hpp"

namespace seam::solver {
namespace {

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Returns the length that it had.
double normalise(Vector3& vector) {
  const double length = std::sqrt(dot(vector, vector));
  for (double& component : vector) component /= length;
  return length;
}

void add_elastic(Builder& builder, const Form& deformation, double stiffness) {
  if (!deformation.terms.empty()) builder.add_spring(deformation, {.stiffness = stiffness});
}

void add_bending(Builder& builder, const Member& member, const Beam& beam, std::size_t plane,
                 const std::string& name, bool has_outputs) {
  std::array<Form, 2> bend = {member.bend(plane, 0), member.bend(plane, 1)};
  if (bend[0].terms.empty() && bend[1].terms.empty()) return;
  const auto label = [&](std::string_view what, std::size_t end) {
    return fmt::format("{}_{}_{}{}", name, what, "yz"[plane], end + 1);
  };
  for (std::size_t end = 0; end < 2; ++end) {
    const std::optional<Law>& law = beam.hinges[plane][end];
    if (!law) continue;
    const Dof dof = plane == 0 ? Dof::ry : Dof::rz;
    const Form hinge = builder.motion(builder.add_point({label("hinge", end), {dof}}), dof);
    builder.add_spring(hinge, *law, 0.0, /*is_damped=*/false);
    bend[end] = bend[end] - hinge;
    if (has_outputs) builder.add_output({label("hinge", end), "rad"}, {hinge});
  }
  // The end moments (EI / L) [4 2; 2 4] are those of a spring in double curvature and one in
  // single.
  const double unit = beam.flexural_rigidity[plane] / member.length();
  add_elastic(builder, bend[0] + bend[1], 3.0 * unit);
  add_elastic(builder, bend[0] - bend[1], unit);
  for (std::size_t end = 0; has_outputs && end < 2; ++end) {
    builder.add_output({label("moment", end), "N m"},
                       {4.0 * unit * bend[end] + 2.0 * unit * bend[1 - end]});
  }
}

}  // namespace

std::optional<Member> Member::between(const Builder& builder, std::array<int, 2> points,
                                      std::array<Vector3, 2> places,
                                      std::optional<Vector3> toward_z) {
  constexpr double least_sine = 1e-6;
  Member member;
  member.builder_ = &builder;
  member.points_ = points;
  auto& [x, y, z] = member.axes_;
  x = places[1];
  add_scaled(-1.0, places[0], x);
  member.length_ = normalise(x);
  const bool is_upright = std::hypot(x[0], x[1]) <= 2.0 * least_sine;
  z = toward_z.value_or(is_upright ? Vector3{1.0, 0.0, 0.0} : Vector3{0.0, 0.0, 1.0});
  normalise(z);
  y = cross(z, x);
  if (!(normalise(y) > least_sine)) return std::nullopt;
  z = cross(x, y);
  return member;
}

Form Member::along(std::size_t end, Dof first, const Vector3& axis) const {
  Form form;
  for (int i = 0; i < 3; ++i) {
    const auto dof = static_cast<Dof>(static_cast<int>(first) + i);
    if (axis[i] != 0.0) form = std::move(form) + axis[i] * builder_->motion(points_[end], dof);
  }
  return form;
}

Form Member::across(Dof first, const Vector3& axis) const {
  return along(1, first, axis) - along(0, first, axis);
}

Form Member::bend(std::size_t plane, std::size_t end) const {
  return along(end, Dof::rx, axes_[1 + plane]) + (plane == 0 ? 1.0 : -1.0) / length_ * sway(plane);
}

void add_beam(Builder& builder, const Member& member, const Beam& beam, const std::string& name,
              bool has_outputs) {
  const double axial = beam.axial_rigidity / member.length();
  add_elastic(builder, member.stretch(), axial);
  add_elastic(builder, member.twist(), beam.torsional_rigidity / member.length());
  if (has_outputs) builder.add_output({name + "_force", "N"}, {axial * member.stretch()});
  for (std::size_t plane = 0; plane < 2; ++plane) {
    add_bending(builder, member, beam, plane, name, has_outputs);
  }
  if (beam.has_p_delta) add_p_delta(builder, member, axial);
}

void add_p_delta(Builder& builder, const Member& member, double stiffness) {
  for (std::size_t plane = 0; plane < 2; ++plane) {
    builder.add_p_delta(member.sway(plane), stiffness / member.length() * member.stretch());
  }
}

}  // namespace seam::solver
