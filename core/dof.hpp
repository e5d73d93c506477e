#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace seam {

/// A degree of freedom: a translation in m or a right-handed rotation in rad.
enum class Dof { ux, uy, uz, rx, ry, rz };

inline const std::array<std::string, 6> dof_names = {"ux", "uy", "uz", "rx", "ry", "rz"};

inline const std::string& name_of(Dof dof) { return dof_names[static_cast<std::size_t>(dof)]; }
constexpr bool is_rotation(Dof dof) { return dof >= Dof::rx; }
/// 0, 1 or 2, for the x, y or z axis that the DOF is along or about.
constexpr std::size_t axis_of(Dof dof) { return static_cast<std::size_t>(dof) % 3; }

constexpr Dimension displacement_dimension(Dof dof) {
  return is_rotation(dof) ? dimension::angle : dimension::length;
}

constexpr Dimension force_dimension(Dof dof) {
  return is_rotation(dof) ? dimension::moment : dimension::force;
}

/// Such as "ux uy rz".
inline std::string list_dofs(const std::vector<Dof>& dofs) {
  std::string text;
  for (const Dof dof : dofs) text += (text.empty() ? "" : " ") + name_of(dof);
  return text;
}

/// A named place with some of the six DOFs. Vectors over a list of points hold the first point's
/// DOFs in the order given here, then the second's, and so on.
struct Point {
  std::string name;
  std::vector<Dof> dofs;
};

/// The DOFs of `points`, in the order of their vectors.
inline std::vector<Dof> dofs_of(const std::vector<Point>& points) {
  std::vector<Dof> dofs;
  for (const Point& point : points) dofs.insert(dofs.end(), point.dofs.begin(), point.dofs.end());
  return dofs;
}

}  // namespace seam
