#pragma once

#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam {

/// An input that each test held at one of a few values, as a damper is tested at five currents.
struct Levels {
  std::size_t channel = 0;
  Vector values;  ///< Increasing; none if there is no such input.
};

constexpr std::size_t most_levels = 8;

/// Whether an input changes within a test. If not, nothing shows how quickly the output follows.
bool changes_in_a_test(const TrainingSet& set, std::size_t channel);

/// The first input with from two to `most_levels` levels.
Levels find_levels(const TrainingSet& set);

/// Between such levels the data say nothing, and a fit may do anything. So this runs `predictor` at
/// every level, and interpolates the outputs by a cubic Hermite spline with the slopes of
/// parabolas.
std::unique_ptr<Predictor> across_levels(std::unique_ptr<Predictor> predictor, const Shape& shape,
                                         const Levels& levels);

/// Whether, halfway between levels, the predictor stays within 0.5% of the outputs' range of that
/// spline. It has then learnt how the input acts, and follows a moving yield point better alone.
bool is_smooth_across(const Levels& levels, const Predictor& predictor, const TrainingSet& set);

}  // namespace seam
