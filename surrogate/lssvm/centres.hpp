#pragma once

#include "core/signals/random.hpp"
#include "surrogate/lssvm/machine.hpp"
#include "surrogate/lssvm/rows.hpp"

namespace seam::lssvm {

/// A machine with the linear kernel alone, and no weights yet.
Machine linear_machine(const std::vector<Feature>& features);

/// The machine with more features, which have almost no effect yet.
Machine with_features(const Machine& machine, const std::vector<Feature>& features, Random& random);

/// Gives a linear machine a first projection: its own prediction is one direction, and each run of
/// like features is another.
void add_projection(Machine& machine, Random& random);

/// Adds centres, with no weight yet, until there are `count` or no place is left. They are rows,
/// drawn where the error is large and no other centre is near.
void add_centres(Machine& machine, const Rows& rows, std::size_t count, Random& random);

/// Removes the features that tuning has left without effect.
void drop_idle_features(Machine& machine, double threshold);

}  // namespace seam::lssvm
