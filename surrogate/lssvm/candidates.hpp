#pragma once

#include "surrogate/features.hpp"
#include "surrogate/training_set.hpp"

namespace seam::lssvm {

using Features = std::vector<Feature>;

Features joined(Features first, const Features& second);

/// Groups of features, one for each kind of physics, with scales spread over what the data can
/// show. The first is always needed; each of the others must earn its place. Within a group, like
/// features stand together. `step` is the set's bandwidth step.
std::vector<Features> candidate_features(const TrainingSet& set, std::size_t output, double step);

}  // namespace seam::lssvm
