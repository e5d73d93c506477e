#pragma once

#include <array>
#include <optional>

#include "numerical_client/solver/builder.hpp"

namespace seam::solver {

/// A straight member between two points, and the measures of its deformation. Its x axis runs from
/// the first to the second; the planes of bending are numbered 0 for about its y axis, 1 for z.
class Member {
 public:
  /// Its z axis is in the plane of its x axis and `toward_z`. That is by default the structure's z
  /// axis or, for a member along it, x. Nothing if the member has no length or lies along
  /// `toward_z`.
  static std::optional<Member> between(const Builder& builder, std::array<int, 2> points,
                                       std::array<Vector3, 2> places,
                                       std::optional<Vector3> toward_z = {});

  double length() const { return length_; }
  const std::array<int, 2>& points() const { return points_; }

  Form stretch() const { return across(Dof::ux, axes_[0]); }
  Form twist() const { return across(Dof::rx, axes_[0]); }
  /// The rotation of one end against the chord.
  Form bend(std::size_t plane, std::size_t end) const;
  /// How far the second end has moved past the first, across the member, in one plane.
  Form sway(std::size_t plane) const { return across(Dof::ux, axes_[2 - plane]); }

 private:
  Form along(std::size_t end, Dof first, const Vector3& axis) const;
  Form across(Dof first, const Vector3& axis) const;

  const Builder* builder_ = nullptr;
  std::array<int, 2> points_{};
  std::array<Vector3, 3> axes_{};
  double length_ = 0.0;
};

/// An elastic Euler-Bernoulli member, perhaps with a rotational spring at each end.
struct Beam {
  double axial_rigidity = 0.0;
  double torsional_rigidity = 0.0;
  std::array<double, 2> flexural_rigidity{};
  /// By plane, then by end. One without stiffness is a pin.
  std::array<std::array<std::optional<Law>, 2>, 2> hinges;
  bool has_p_delta = false;
};

/// Hinges are left out of Rayleigh damping, where their great initial stiffness would bring false
/// moments after yield. With `has_outputs`, the outputs start with `name`.
void add_beam(Builder& builder, const Member& member, const Beam& beam, const std::string& name,
              bool has_outputs);

/// Lets the tension of an elastic member of axial `stiffness` act through its sway.
void add_p_delta(Builder& builder, const Member& member, double stiffness);

}  // namespace seam::solver
