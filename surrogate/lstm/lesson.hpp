#pragma once

#include "surrogate/lstm/model.hpp"
#include "surrogate/lstm/recipe.hpp"

namespace seam::lstm {

/// A model before training, and the data as it will learn them.
struct Lesson {
  Model model;
  std::vector<Series> series;
};

/// Throws Error (input) if every row is held out.
Lesson prepare(const TrainingSet& set, const Recipe& recipe);

}  // namespace seam::lstm
