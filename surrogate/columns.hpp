#pragma once

#include "core/files/table.hpp"
#include "surrogate/recording.hpp"

namespace seam {

/// The parts that a table's columns play in a model. Every column here has a unit.
struct ChosenColumns {
  struct Axis {
    Dimension dimension;                      ///< Of its displacement.
    std::array<const Column*, 3> by_order{};  ///< Displacement, velocity, acceleration, or null.
  };

  std::vector<Axis> axes;
  std::vector<const Column*> inputs;
  std::vector<const Column*> outputs;
  bool base_motion = false;
};

/// Gives columns the units that the user names as "COLUMN=UNIT". Throws Error (input) if a header
/// says otherwise.
void apply_units(Table& table, const std::vector<std::string>& units);

/// Takes the columns that the user names, or else those with `wanted`'s names, or else those that
/// their units point to. Throws Error (input) where it would have to guess.
ChosenColumns choose_columns(const Table& table, const DataOptions& options,
                             const ModelLayout* wanted);

/// The axes as DOFs, from names such as "top_uy_displacement", or else ux of a point each and rz
/// for a rotation. Empty unless each axis is a motion and has its force.
std::vector<Point> points_of(const ChosenColumns& columns);

}  // namespace seam
