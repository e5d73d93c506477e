#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "coordinator/run.hpp"

namespace seam {

/// What a command line changes in an experiment's `[iteration]`.
struct IterationOptions {
  std::optional<std::string> accelerator;
  std::optional<double> tolerance;
  std::optional<std::int64_t> most_runs;
};

/// Solves an experiment by whole histories, after Gao et al. (2023): the structure is solved under
/// a guessed force, the played substructures answer its motion, and so on to a fixed point.
///
/// Until the first pass, a fault is thrown as an Error and leaves no folder. From then on it is
/// told by the summary. Only an iteration that converges writes a response.
Summary iterate_experiment(const std::filesystem::path& file, const Overrides& overrides,
                           const RunOptions& options, const IterationOptions& iteration);

}  // namespace seam
