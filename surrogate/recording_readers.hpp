#pragma once

#include "core/units.hpp"
#include "surrogate/recording.hpp"

namespace seam {

// The two halves of `read_recording`, and what they share.

Recording read_table_recording(const std::filesystem::path& file, const DataOptions& options,
                               const ModelLayout* wanted);

/// Takes the measured motion where there is one, so that an actuator's lag is never learnt.
Recording read_run_recording(const std::filesystem::path& folder, const DataOptions& options,
                             const ModelLayout* wanted);

/// Adds the three channels of an axis whose displacement has this dimension, with no names.
void add_axis(Dimension dimension, std::vector<Signal>& channels);

}  // namespace seam
