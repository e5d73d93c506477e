#pragma once

#include "surrogate/recording.hpp"

namespace seam {

/// The rows of a recording without time at which something has moved. The others say nothing new,
/// and a long pause would outweigh the cycles. Turning points are kept.
Recording without_standstills(const Recording& recording);

}  // namespace seam
