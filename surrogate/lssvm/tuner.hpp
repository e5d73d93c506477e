#pragma once

#include <limits>

#include "surrogate/lssvm/least_squares.hpp"

namespace seam::lssvm {

/// A machine, and its RMSE on the held-out rows as a share of the targets' spread.
struct Tuned {
  Machine machine;
  double error = std::numeric_limits<double>::infinity();
};

/// Tunes a machine's features, projection and centres by Levenberg-Marquardt steps, solving for its
/// weights after each, for at most `most_steps` or until it stops validating better. Returns the
/// one that validated best. No feature's time constant falls below `shortest_time`.
///
/// What is made least is the mean square error plus a penalty that favours few features. The
/// penalty is weighed by the error over the number of independent residuals, so it is strong for a
/// short noisy test and vanishes for an exact one.
Tuned tune(Machine machine, const RowSampler& sampler, int most_steps, double shortest_time);

}  // namespace seam::lssvm
