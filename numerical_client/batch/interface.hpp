#pragma once

#include <array>
#include <vector>

#include "core/consistent_units.hpp"
#include "core/substructure.hpp"

namespace seam {

/// Where a batch solver meets the rest, and the units of the files that it reads and writes.
struct BatchInterface {
  std::vector<Point> points;
  ConsistentUnits units;
};

/// Along x, y and z, with one value a step in each vector.
using GroundHistory = std::array<Motion, 3>;

}  // namespace seam
