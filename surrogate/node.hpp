#pragma once

#include <filesystem>

#include "core/substructure.hpp"

namespace seam {

/// Loads a model as a node. Its substructures share the weights, and each has its own state. They
/// can revert and reset, and work at any time step.
///
/// A commit or a played history that goes clearly outside the trained range throws Error (safety),
/// unless extrapolation is allowed or the history is provisional; then it is in the remarks, as the
/// share of time spent far from the training data always is.
///
/// Throws Error (input) if the file is damaged, or the model does not give a force for each motion.
SubstructureFactory load_surrogate(const std::filesystem::path& file);

}  // namespace seam
