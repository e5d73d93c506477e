#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "numerical_client/batch/interface.hpp"

namespace seam {

/// A column of a table: its number from 1, or its name.
using ColumnChoice = std::variant<std::size_t, std::string>;

/// Where a solver leaves the displacement, the velocity or the acceleration of its interface.
struct OutputSource {
  std::filesystem::path file;  ///< Within the pass's folder.
  bool is_absolute = false;
  std::vector<ColumnChoice> columns;  ///< In a table: one for each interface DOF.
};

struct OutputLayout {
  /// Displacement, which is always there, velocity and acceleration.
  std::array<std::optional<OutputSource>, 3> sources;
  /// The node of each point in the .dat file of CalculiX. Empty if the files are tables.
  std::vector<std::int64_t> calculix_nodes;
  ColumnChoice time = std::size_t{1};
  double start_time = 0.0;                 ///< The solver's time at which the history begins.
  std::optional<double> longest_interval;  ///< Between two outputs.
};

/// One quantity at the times for which the solver wrote it, in SI.
struct Samples {
  std::filesystem::path file;
  bool is_absolute = false;
  Vector times;
  std::vector<Vector> values;  ///< For each interface DOF.
  /// The last printed digit's share of a DOF's greatest value; 0 if there are over ten digits.
  double rounding = 0.0;
};

/// Displacement, velocity and acceleration. What the solver did not write has no times.
using SolverOutput = std::array<Samples, 3>;

/// Throws Error, with the file and line at fault.
SolverOutput read_solver_output(const OutputLayout& layout, const BatchInterface& interface,
                                const std::filesystem::path& folder);

}  // namespace seam
