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

/// The mass m in a force f(deformation) + m a. It is 0 unless the data give the acceleration, and
/// springs, sliders and dashpots fit clearly better with it.
double identify_inertia(const std::vector<Recording>& recordings, std::size_t axis);

/// Whether a run, read as base motion, has a force that masses riding on its points cannot explain
/// and links to the ground, or between the points, can.
bool resists_deformation(const Recording& recording);

}  // namespace seam
