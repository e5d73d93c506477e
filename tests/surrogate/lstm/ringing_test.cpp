#include <cmath>

#include <gtest/gtest.h>

#include "surrogate/lstm/lesson.hpp"
#include "surrogate/lstm/unrolled.hpp"

namespace seam::lstm {
namespace {

constexpr std::size_t rows = 200;

/// How often a cell of the untrained network changes sign after one blow, for a specimen that
/// swings by 0.3 rad a step.
int swings_of_cell(std::size_t cell, bool rings) {
  Sequence sequence = {.step = 0.1, .held_out = std::vector<bool>(rows)};
  for (std::size_t row = 0; row < rows; ++row) {
    sequence.samples.insert(sequence.samples.end(), {0.0, 0.0, row == 1 ? 1.0 : 0.0});
    sequence.targets.push_back(std::sin(0.3 * static_cast<double>(row)));
  }
  const TrainingSet set = {.base_motion = true, .sequences = {sequence}, .rings = rings};
  Lesson lesson = prepare(set, choose_recipe(set, {.layers = {20}}));
  const Sizes& sizes = lesson.model.sizes;
  lesson.model.weights.back() = zero_weights(sizes).back();
  lesson.model.weights.back()[sizes.inputs(1) + 1 + cell][0] = 1.0F;

  Unrolled pass(sizes, 1, rows);
  pass.load(0, lesson.series[0].windows(sizes, 0, rows), std::vector<float>(sizes.memory()));
  pass.forward(Network(sizes, lesson.model.weights), rows);
  int swings = 0;
  for (std::size_t row = 3; row < rows; ++row) {
    if (pass.outputs(row - 1, 0)[0] * pass.outputs(row, 0)[0] < 0.0F) ++swings;
  }
  return swings;
}

TEST(Lstm, StartsWithOscillatorsRoundTheFrequencyOfASpecimenThatRings) {
  // The specimen changes sign 19 times. The first of 8 pairs turns at 0.65 of its rate, and the
  // last at 0.65 * 6.5^(7/8) = 3.3 times it.
  EXPECT_NEAR(swings_of_cell(0, true), 12, 1);
  EXPECT_NEAR(swings_of_cell(15, true), 62, 3);
  EXPECT_LT(swings_of_cell(0, false), 8);
}

}  // namespace
}  // namespace seam::lstm
