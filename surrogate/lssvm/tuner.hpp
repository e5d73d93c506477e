#pragma once

#include <limits>

#include "surrogate/lssvm/least_squares.hpp"

namespace seam::lssvm {

/// A machine, and its RMSE on the held-out rows (or, if none, the fitted ones) as a share of the
/// targets' spread.
struct Tuned {
  Machine machine;
  double error = std::numeric_limits<double>::infinity();
};

struct Tuning {
  int most_steps = 0;
  double penalty = 0.0;        ///< A factor on the penalty.
  double shortest_time = 0.0;  ///< No feature's time constant falls below this.
};

/// Tunes a machine's features, projection and centres by Levenberg-Marquardt steps, solving for its
/// weights after each, until it stops validating better. Returns the
/// one that validated best.
///
/// What is made least is the mean square error plus a penalty that favours few features. The
/// penalty is weighed by the error over the number of independent residuals, so it is strong for a
/// short noisy test and vanishes for an exact one.
Tuned tune(Machine machine, const RowSampler& sampler, const Tuning& tuning);

}  // namespace seam::lssvm
