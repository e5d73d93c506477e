#pragma once

#include "surrogate/recording.hpp"

namespace seam {

/// Throws Error (input) if a force is much more like a passive specimen's with its sign turned, as
/// from a reversed load cell. Data that can give no node are not judged.
void check_force_signs(const std::vector<Recording>& recordings);

}  // namespace seam
