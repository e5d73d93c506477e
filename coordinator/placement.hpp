#pragma once

#include "coordinator/experiment.hpp"
#include "core/dynamics/assembly.hpp"

namespace seam {

/// Fits a node's points and DOFs to those that the experiment attaches it to, through the entry's
/// mask, rotation or transform, and scales. Throws Error (input) where they do not fit.
Placement place(const SubstructureEntry& entry, const Description& node, const Layout& layout);

}  // namespace seam
