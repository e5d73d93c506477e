#pragma once

#include "surrogate/model.hpp"

namespace seam {

struct Training {
  TrainedModel model;
  /// Each family that was tried, with the mean relative RMSE of its outputs on the held-out blocks.
  std::vector<std::pair<Family, double>> tried;
};

/// Trains a model on recordings that all have one layout. With no `family`, it chooses by
/// validation. The same seed gives the same model. When the user interrupts, it returns the best so
/// far. Throws Error (input) if the recordings cannot teach anything.
Training train(std::vector<Recording> recordings, std::optional<Family> family,
               const TrainingOptions& options);

}  // namespace seam
