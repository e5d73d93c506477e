#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/files/field.hpp"
#include "numerical_client/solver/builder.hpp"

namespace seam {

/// The table's `dof`; ux if it has none.
Dof read_dof(const Field& table);

}  // namespace seam

namespace seam::solver {

using Keys = std::vector<std::string>;

inline Keys operator+(Keys left, const Keys& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// The names and dimensions of what a spring along a DOF, or about one, feels and does.
struct Measures {
  Dimension deformation;
  Dimension force;
  std::string deformation_name;
  std::string force_name;
  std::string deformation_unit;
  std::string force_unit;

  static const Measures& of(Dof dof);
};

/// A spring and the dashpot beside it.
struct Spring {
  Law law;
  double dashpot = 0.0;
};

/// Where a spring's values are: in a table, or in one row of a table of lists.
using FindKey = std::function<std::optional<Field>(std::string_view key)>;

/// The keys that `read_spring` reads.
Keys spring_keys(Dof dof);

/// `stiffness` applies if the table gives none.
Spring read_spring(const Field& table, const FindKey& find, Dof dof, double stiffness = 0.0);
Spring read_spring(const Field& table, Dof dof, double stiffness = 0.0);

/// The shape from the keys a, beta, gamma and n, where they are given. Beta and gamma are per
/// length to the power n if `z_is_length`.
struct BoucWenValues {
  double a;
  double beta;
  double gamma;
  double n;
};
BoucWen read_bouc_wen(const FindKey& find, BoucWenValues values, bool z_is_length);

/// A mass along `dof`, or a rotary inertia about it.
Dimension mass_dimension(Dof dof);

/// A share of critical damping.
double read_damping_ratio(const Field& field);
/// The file's unit of `dimension` in SI, found from any of its numbers but zero.
double unit_of(const Field& number, Dimension dimension);

}  // namespace seam::solver
