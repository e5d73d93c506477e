#pragma once

#include <ostream>

#include "coordinator/run.hpp"

namespace seam {

/// Does all that a run does before its first step, and writes what it finds to `report`: each
/// substructure's attachment, mass, damping and initial force by source, periods and step limits.
/// Nothing is committed, and a substructure that cannot revert gets no command at all. Throws the
/// Error that the run would.
void check_experiment(const Experiment& experiment, const RunOptions& options,
                      std::ostream& report);

}  // namespace seam
