#pragma once

#include "surrogate/lstm/model.hpp"
#include "surrogate/lstm/training.hpp"

namespace seam::lstm {

/// What to train, and how.
struct Recipe {
  Sizes sizes;
  Schedule schedule;
  /// Leaves out the displacement of a specimen's base, which it cannot feel.
  bool ignores_base_displacement = false;
  float memory = 30;
  float gain = 0.3F;
  float floor = 1;
};

/// Throws Error (input) if the options ask for sizes out of range.
Recipe choose_recipe(const TrainingSet& set, const TrainingOptions& options);

/// A model before training, and the data as it will learn them.
struct Lesson {
  Model model;
  std::vector<Series> series;
};

/// Throws Error (input) if every row is held out.
Lesson prepare(const TrainingSet& set, const Recipe& recipe);

}  // namespace seam::lstm
