#pragma once

#include "coordinator/experiment.hpp"

namespace seam {

/// Reads the experiment's `[[ground_motion]]` and `[[load]]` tables, once it has its points.
void read_excitation(const Overrides& overrides, Experiment& experiment);

/// When the last record or load table ends; 0 if there is none.
double excitation_duration(const Experiment& experiment);

}  // namespace seam
