#pragma once

#include "core/drive/request.hpp"
#include "core/signals/waveforms.hpp"
#include "core/substructure.hpp"

namespace seam {

/// A DOF of the substructure, and what is imposed on it.
struct Axis {
  std::size_t index = 0;  ///< In the substructure's vectors.
  Dof dof = Dof::ux;
  std::string label;  ///< "<point>_<dof>"
  bool is_driven = false;
  /// Its displacement or, in base shaking, the ground's acceleration along it. Zero after its end.
  Waveform waveform;
};

/// Every step of a test, worked out before anything moves.
struct DrivePlan {
  double step = 0.0;
  double start_time = 0.0;  ///< Below 0 where a lead-in comes before a table's first row.
  /// The ground moves and the interface stays with it, as on a shaking table.
  bool shakes_base = false;
  std::vector<Axis> axes;      ///< One for each DOF.
  std::vector<Vector> inputs;  ///< For each named input, a value a row.

  std::size_t rows() const;
  /// The commands for `count` rows from `first`.
  History slice(std::size_t first, std::size_t count) const;
};

/// Throws Error (input) if the request is incomplete or does not suit the substructure.
DrivePlan plan_drive(DriveRequest request, const Description& description);

/// Throws Error (input) if a test of so many steps is beyond what a plan may hold.
void check_plan_size(double steps, std::size_t axes);

// The sources of a plan's motion. Each sets the step and the waveforms of the driven axes.

void plan_waveforms(const DriveRequest& request, DrivePlan& plan);
void plan_record(const DriveRequest& request, DrivePlan& plan);
/// Also sets the inputs that the table has a column for. If no axis is marked as driven, it marks
/// those that the table names.
void plan_table(const DriveRequest& request, const Description& description, DrivePlan& plan);

}  // namespace seam
