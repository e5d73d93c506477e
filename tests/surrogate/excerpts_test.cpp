#include <algorithm>

#include <gtest/gtest.h>

#include "surrogate/lssvm/rows.hpp"
#include "tests/surrogate/devices.hpp"

namespace seam::testing {
namespace {

using namespace lssvm;

constexpr std::size_t rows = 1'500'000;
constexpr double step = 0.01;

/// Ever larger motion, whose output is `feature`, followed through every row.
TrainingSet long_test(const Feature& feature) {
  Sequence sequence{step, {}, Vector(rows), std::vector<bool>(rows)};
  FeatureBank bank({&feature, 1});
  for (std::size_t row = 0; row < rows; ++row) {
    const double time = step * static_cast<double>(row);
    const std::array sample = {(1.0 + time / 5000.0) * Wave{}.displacement(time),
                               Wave{}.velocity(time), 0.0};
    sequence.samples.insert(sequence.samples.end(), sample.begin(), sample.end());
    bank.advance(sample, row == 0 ? 0.0 : step, {&sequence.targets[row], 1});
  }
  return {.sequences = {std::move(sequence)}};
}

TEST(Excerpts, GiveTheFeaturesOfTheWholeHistory) {
  for (const Feature& feature :
       {Feature{Operator::hardening, 0, {}, 0.003, 500.0}, Feature{Operator::peak},
        Feature{Operator::creep, 1, {}, 10.0, 0.02}}) {
    const TrainingSet set = long_test(feature);
    const RowSampler sampler(set, 0, 2000, step, Split::none, Reach::excerpts);
    std::vector<Feature> features = {feature};
    sampler.standardise(features);
    const Rows picked = sampler.sample(features).fitted;
    EXPECT_EQ(picked.size(), 2000);
    // The leaps cut the corners of the motion, and of the creep's clipped velocity.
    EXPECT_LT(measure_error(picked.features.column(0), picked.targets).rmse, 0.03);
  }
}

TEST(Excerpts, AreShortAndHoldTheGreatestOutput) {
  TrainingSet set = long_test({});
  constexpr std::size_t peak = 612'345;
  set.sequences[0].targets[peak] = -1.0;
  const Route route = excerpts_of(set.sequences[0], set.shape, 0, 1, 10, 1);
  std::size_t steps = 0;
  for (const Leg& leg : route) steps += leg.end - leg.start;
  EXPECT_LT(steps, rows / 10);
  EXPECT_TRUE(std::ranges::is_sorted(route, {}, &Leg::start));
  EXPECT_TRUE(std::ranges::any_of(
      route, [&](const Leg& leg) { return leg.first <= peak && peak < leg.end; }));
}

}  // namespace
}  // namespace seam::testing
