#pragma once

#include <span>
#include <vector>

#include "core/substructure.hpp"

namespace seam {

/// One coordinate of a played substructure through one pass, a value a step.
struct Observed {
  Motion motion;
  Vector force;
};

/// Improves one coordinate's parameters, laid out as in terms.hpp, and takes on new terms where
/// they help. The iteration converges as fast as the twin foretells a change of the answer, so the
/// fit weighs how each of `passes` differs from the one before as much as the last pass itself.
void fit_coordinate(const std::vector<Observed>& passes, const Vector& ground, double step,
                    std::span<double> parameters);

}  // namespace seam
