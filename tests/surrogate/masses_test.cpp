#include "surrogate/masses.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace seam {
namespace {

constexpr double frequency = 2.7;

/// 1000 kg on a spring, after a blow to its base.
Recording swing(double blow, double damping_ratio) {
  Recording recording{
      .layout = {.channels = {3, Signal{}}, .outputs = {Signal{}}, .axes = 1, .base_motion = true},
      .step = 0.05};
  for (int row = 0; row < 1200; ++row) {
    const double phase = frequency * recording.step * row;
    recording.readings.insert(recording.readings.end(), {0.0, 0.0, 0.0, row == 0 ? blow : 0.0});
    recording.outputs.push_back(1000.0 * blow * recording.step * frequency *
                                std::exp(-damping_ratio * phase) * std::sin(phase));
  }
  return recording;
}

TEST(Masses, RingIfTheyDoInWeakTestsThoughStrongOnesAreDamped) {
  EXPECT_TRUE(identify_masses({swing(30.0, 0.1), swing(1.0, 0.004)}, 0, frequency).rings);
  EXPECT_FALSE(identify_masses({swing(30.0, 0.1), swing(1.0, 0.1)}, 0, frequency).rings);
}

}  // namespace
}  // namespace seam
