#pragma once

#include <optional>

#include "core/files/table.hpp"

namespace seam {

/// Puts `others`, such as forces, in the order of their `motions`. A moment goes with a rotation.
/// Beyond that, columns go together whose names share most: words, or the ending of a name such as
/// "Fx" or "load2". Where the names say nothing, the order stays. Nothing if they contradict the
/// order and yet give no certain pairing.
std::optional<std::vector<const Column*>> in_order_of(const std::vector<const Column*>& motions,
                                                      const std::vector<const Column*>& others);

}  // namespace seam
