#pragma once

#include <filesystem>

#include "core/drive/plan.hpp"

namespace seam {

/// What a test did.
struct DriveSummary {
  std::size_t rows = 0;
  std::vector<std::string> headers;
  Vector least;  ///< Of each column.
  Vector greatest;
  Remarks remarks;
};

/// Starts `substructure`, imposes the plan, stops it, and writes what it answered to a new table as
/// it goes. After a failure or an interrupt it stops the substructure, leaves the table whole and
/// throws Error.
DriveSummary drive(Substructure& substructure, const DrivePlan& plan, const Setup& setup,
                   const std::filesystem::path& table);

}  // namespace seam
