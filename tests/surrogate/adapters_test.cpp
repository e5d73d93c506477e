#include <gtest/gtest.h>

#include "surrogate/any_step.hpp"
#include "surrogate/levels.hpp"
#include "tests/support/errors.hpp"
#include "tests/surrogate/devices.hpp"

namespace seam::testing {
namespace {

constexpr double own_step = 0.02;

/// Integrates the velocity by the trapezoidal rule, so it answers the displacement, but only if it
/// is fed at its own step. An input multiplies that by 1 + input^2.
class Integrating : public SampledPredictor {
 public:
  explicit Integrating(Shape shape) : shape_(shape) {}
  std::unique_ptr<SampledPredictor> clone() const override {
    return std::make_unique<Integrating>(*this);
  }
  void predict(std::span<const double> sample, std::span<double> outputs) override {
    Integrating(*this).play(sample, outputs);
  }
  void play(std::span<const double> samples, std::span<double> outputs) override {
    for (std::size_t row = 0; row < outputs.size(); ++row) {
      const double* sample = &samples[row * shape_.channels()];
      sum_ += own_step * (std::exchange(velocity_, sample[1]) + sample[1]) / 2.0;
      outputs[row] = sum_ * (shape_.inputs > 0 ? 1.0 + sample[3] * sample[3] : 1.0);
    }
  }
  void save(v1::Model& /*model*/) const override {}

 private:
  Shape shape_;
  double sum_ = 0.0;
  double velocity_ = 0.0;
};

std::unique_ptr<Predictor> integrating(Shape shape = {}) {
  return at_any_step(std::make_unique<Integrating>(shape), shape, {own_step});
}

TEST(AnyStep, AnswersWithoutDelayAtAnyStep) {
  for (const double step : {0.001, 0.0073, 0.02, 0.031, 0.04}) {
    const History history = history_of({}, step, 5.0);
    Vector samples;
    for (const double velocity : history.motion.velocity)
      samples.insert(samples.end(), {0.0, velocity, 0.0});
    const auto stepping = integrating();
    Vector stepped(history.steps());
    for (std::size_t row = 0; row < stepped.size(); ++row) {
      const auto sample = std::span(samples).subspan(3 * row, 3);
      stepping->predict(Vector{0.0, 9.0, 0.0}, step, std::span(stepped).subspan(row, 1));
      stepping->predict(sample, step, std::span(stepped).subspan(row, 1));
      stepping->advance(sample, step);
    }
    // Straight lines over 40 ms cost under 1.5%. A delay of half its own step would cost 7%.
    EXPECT_LT(measure_error(stepped, history.motion.displacement).relative_rmse, 0.015) << step;

    const auto playing = integrating();
    Vector played(history.steps());
    playing->play(std::span(samples).first(3), step, std::span(played).first(1));
    playing->play(std::span(samples).subspan(3), step, std::span(played).subspan(1));
    EXPECT_LT(measure_error(played, stepped).relative_rmse, 1e-12) << step;
  }
}

TEST(AnyStep, ResamplesDataWithoutTimeByTheDistanceTravelled) {
  const TrainingSet set{
      {},
      false,
      {{0.0, {0, 0, 0, 3, 0, 0, 3, 0, 0, 1, 0, 0}, {0, 30, 30, 10}, std::vector<bool>(4)}}};
  EXPECT_EQ(resampled(set, {0.0, {1.0}}).sequences[0].targets, (Vector{0, 10, 20, 30, 20, 10}));
}

TEST(AnyStep, PlaysAHistoryThatIsMuchCoarserThanItsOwnStep) {
  const auto predictor = integrating();
  predictor->advance(Vector{0.0, 1.0, 0.0}, 0.0);
  Vector samples;
  for (int row = 0; row < 250; ++row) samples.insert(samples.end(), {0.0, 1.0, 0.0});
  Vector played(250);
  predictor->play(samples, 1000.0 * own_step, played);
  // At 1 m/s, after half a step for the first sample.
  for (std::size_t row = 0; row < played.size(); ++row)
    ASSERT_NEAR(played[row], own_step * (0.5 + 1000.0 * static_cast<double>(row + 1)), 1e-6);
}

TEST(AnyStep, RefusesToResampleHoursAtMicroseconds) {
  const TrainingSet set{
      .sequences = {{1.0, Vector(30'000), Vector(10'000), std::vector(10'000, false)}}};
  EXPECT_THAT(message_of([&] { resampled(set, {1e-5}); }), HasSubstr("--model lssvm"));
}

TEST(Levels, InterpolateAParabolaExactlyBetweenUnevenLevels) {
  const Shape shape{.inputs = 1};
  const auto predictor = across_levels(integrating(shape), shape, {3, {0.0, 0.25, 0.5, 1.0}});
  for (const double input : {0.0, 0.1, 0.3, 0.5, 0.75, 1.0}) {
    Vector output(1);
    predictor->predict(Vector{0.0, 2.0 / own_step, 0.0, input}, 0.0, output);
    EXPECT_NEAR(output[0], 1.0 + input * input, 1e-12);
  }
}

TEST(Levels, AreFoundOnlyForAnInputThatEachTestHolds) {
  const auto test = [](double first, double last) {
    return Sequence{0.1, {0, 0, 0, first, 0, 0, 0, last}, {0, 0}, {false, false}};
  };
  TrainingSet set{{.inputs = 1}, false, {test(2, 2), test(0, 0), test(1, 1), test(1.01, 1.01)}};
  EXPECT_EQ(find_levels(set).values, (Vector{0, 1, 2}));
  set.sequences.push_back(test(0, 2));
  EXPECT_TRUE(find_levels(set).values.empty());
}

}  // namespace
}  // namespace seam::testing
