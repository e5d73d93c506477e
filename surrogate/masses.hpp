#pragma once

#include "surrogate/recording.hpp"

namespace seam {

struct Masses {
  double whole = 0.0;
  double rigid = 0.0;  ///< 0 unless it is a clear part of the whole.
  bool rings = false;  ///< A clear part of it swings with hardly any damping, as in a tank.
};

/// The masses that a specimen shows along one axis of its base. They come from the closest sum of a
/// rigid mass and linear oscillators round `frequency` (circular), none of them negative.
Masses identify_masses(const std::vector<Recording>& recordings, std::size_t axis,
                       double frequency);

}  // namespace seam
