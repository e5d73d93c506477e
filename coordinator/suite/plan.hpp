#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/suite/motions.hpp"
#include "coordinator/suite/request.hpp"

namespace seam::suite {

constexpr std::size_t most_suite_runs = 200'000;

enum class Measure { scale, pga, sa };

/// "scale", "pga" or "sa", as the option and the key are named.
const char* key_of(Measure measure);

/// How hard each ground motion is made to shake.
struct Intensity {
  Measure measure = Measure::scale;
  Vector levels = {1.0};         ///< Ascending.
  std::optional<double> period;  ///< Of the spectral acceleration. By default the first mode's.
  double damping = 0.05;
};

/// A suite, checked as far as it can be without its nodes. Its runs are numbered from 0: every
/// level of the first ground motion, then of the second, and so on.
struct Plan {
  SuiteRequest request;  ///< With what the suite file adds, and with the experiment as its file.
  std::vector<Earthquake> earthquakes;
  Intensity intensity;
  Experiment experiment;  ///< Under the first ground motion that was read.
  std::string title;
  std::vector<std::size_t> floors;  ///< Points, from the ground up, if the suite file names them.
  Vector storey_heights;            ///< Empty, or one for each storey.
  std::vector<std::string> warnings;

  std::size_t runs() const { return earthquakes.size() * intensity.levels.size(); }
  std::size_t earthquake_of(std::size_t run) const { return run / intensity.levels.size(); }
  double level_of(std::size_t run) const { return intensity.levels[run % intensity.levels.size()]; }
  /// What turns the experiment into a run of this ground motion.
  Overrides overrides(const Earthquake& earthquake, double scale) const;
};

/// Reads the suite file if there is one, the experiment and every record. Throws Error (input).
Plan read_plan(SuiteRequest request);

}  // namespace seam::suite
