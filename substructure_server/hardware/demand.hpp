#pragma once

#include <algorithm>

#include "substructure_server/hardware/channels.hpp"

namespace seam::lab {

/// The most that a run has needed of one actuator, in the terms of its Limits.
struct Demand {
  Range stroke{unlimited, -unlimited};
  Range force{unlimited, -unlimited};
  double increment = 0.0;
  double velocity = 0.0;

  void note_stroke(double value) {
    stroke = {std::min(stroke.least, value), std::max(stroke.most, value)};
  }
  void note_force(double value) {
    force = {std::min(force.least, value), std::max(force.most, value)};
  }
};

/// Adds each need and its limit as figures, and a warning where the need is past the limit.
void compare_with_limits(const Actuator& actuator, const Demand& demand, Remarks& remarks);

}  // namespace seam::lab
