#include <cmath>

#include <rapidcheck.h>

#include "core/signals/error_measures.hpp"
#include "numerical_client/batch/resampling.hpp"
#include "tests/support/errors.hpp"

namespace seam::testing {
namespace {

constexpr double step = 0.002;
constexpr std::size_t rows = 1001;

Vector every(double interval, double first = 0.0, double last = 2.0) {
  Vector times;
  for (int i = 0; first + i * interval < last + 1e-9; ++i) times.push_back(first + i * interval);
  return times;
}

/// 1 - cos(5 t) and its derivatives.
Vector swing(const Vector& times, int order) {
  Vector values;
  for (const double t : times) {
    values.push_back(order == 0   ? 1.0 - std::cos(5.0 * t)
                     : order == 1 ? 5.0 * std::sin(5.0 * t)
                                  : 25.0 * std::cos(5.0 * t));
  }
  return values;
}

SolverOutput written(const Vector& times, int orders, bool is_absolute = false) {
  SolverOutput output;
  for (int order = 0; order < orders; ++order) {
    output[order] = {"out.txt", is_absolute, times, {swing(times, order)}};
  }
  return output;
}

GroundHistory ground_with(double acceleration) {
  LoadHistory history{.step = step, .ground_acceleration = Vector(3 * rows)};
  for (std::size_t row = 0; row < rows; ++row) history.ground_acceleration[3 * row] = acceleration;
  return integrate_ground(history);
}

Motion resampled(const SolverOutput& output, const OutputLayout& layout = {}) {
  return resample(output, layout, {Dof::ux}, step, ground_with(0.0));
}

double worst_error(const Motion& motion) {
  const auto error = [](const Vector& values, int order) {
    return measure_error(values, swing(every(step), order)).relative_rmse;
  };
  return std::max(
      {error(motion.displacement, 0), error(motion.velocity, 1), error(motion.acceleration, 2)});
}

TEST(BatchResampling, PassesOutputAtItsOwnStepsThrough) {
  EXPECT_LT(worst_error(resampled(written(every(step), 3))), 1e-14);
}

TEST(BatchResampling, DerivesRatesAndFillsInFromCoarserOrFinerOutput) {
  for (const double interval : {0.0001, 0.00125, 0.002, 0.005, 0.02}) {
    for (const int orders : {1, 2, 3}) {
      for (const double first : {0.0, interval}) {
        // Differences are off by (omega h)^2 / 6, and by more at the two ends.
        const double spacing = std::max(interval, 1.5 * step);
        EXPECT_LT(worst_error(resampled(written(every(interval, first), orders))),
                  std::pow(5.0 * spacing, 2))
            << interval << " " << orders << " " << first;
      }
    }
  }
}

TEST(BatchResampling, FollowsASolverThatAdaptsItsStep) {
  EXPECT_TRUE(rc::check([] {
    Vector times = {0.0};
    while (times.back() < 2.0)
      times.push_back(times.back() + 1e-5 * *rc::gen::inRange(0, 1000) + 1e-3);
    times.back() = 2.0;
    // At uneven times a second difference is of first order: omega h / 3 at worst.
    RC_ASSERT(worst_error(resampled(written(times, *rc::gen::inRange(1, 4)))) < 0.02);
  }));
}

TEST(BatchResampling, UndoesTheRoundingOfPrintedTimes) {
  SolverOutput output = written(every(step), 1);
  for (std::size_t row = 0; row < rows; row += 2) output[0].times[row] *= 1.0 + 4e-6;
  EXPECT_EQ(resampled(output), resampled(written(every(step), 1)));
}

TEST(BatchResampling, KeepsTheStepsOfALongHistoryWhoseTimesHaveSixDigits) {
  // From 100 s on, two steps share each printed time.
  constexpr double fine = 0.0005;
  Vector times;
  for (int row = 1; row <= 200'101; ++row) times.push_back(row * fine);
  SolverOutput output = written(times, 2);
  for (Samples& samples : output) {
    for (double& time : samples.times) time = std::stod(fmt::format("{:g}", time));
  }
  const GroundHistory still = integrate_ground({fine, {}, Vector(3 * (times.size() + 1))});
  const Vector found = resample(output, {}, {Dof::ux}, fine, still).displacement;
  EXPECT_TRUE(Vector(found.begin() + 1, found.end()) == swing(times, 0));
}

TEST(BatchResampling, StartsWhereAStaticStepLeftThePoint) {
  for (const int orders : {1, 2, 3}) {
    for (const bool static_step_wrote : {false, true}) {
      SolverOutput output = written(every(step, step), orders);
      for (Samples& samples : output) {
        for (double& time : samples.times) time += 1.0;
      }
      auto& [file, is_absolute, times, values, rounding] = output[0];
      for (double& value : values[0]) value += 0.3;
      if (static_step_wrote) {
        times.insert(times.begin(), {0.5, 1.0});
        values[0].insert(values[0].begin(), {0.15, 0.3});
      }
      Motion motion = resampled(output, {.start_time = 1.0});
      for (double& value : motion.displacement) value -= 0.3;
      EXPECT_LT(worst_error(motion), 3e-4) << orders << " " << static_step_wrote;
    }
  }
}

TEST(BatchResampling, TakesTheGroundOutOfAbsoluteTranslationsAlone) {
  SolverOutput output = written(every(step), 3, /*is_absolute=*/true);
  for (Samples& samples : output) samples.values.push_back(samples.values[0]);
  const Motion motion = resample(output, {}, {Dof::ux, Dof::rx}, step, ground_with(3.0));
  EXPECT_NEAR(motion.displacement[2 * rows - 2], 1.0 - std::cos(10.0) - 6.0, 1e-11);
  EXPECT_NEAR(motion.velocity[2 * rows - 2], 5.0 * std::sin(10.0) - 6.0, 1e-11);
  EXPECT_NEAR(motion.acceleration[2 * rows - 2], 25.0 * std::cos(10.0) - 3.0, 1e-11);
  EXPECT_NEAR(motion.displacement.back(), 1.0 - std::cos(10.0), 1e-14);
}

TEST(BatchResampling, KeepsAnIsolatedMassStillOnRoughGround) {
  LoadHistory history{.step = step, .ground_acceleration = Vector(3 * rows)};
  for (std::size_t row = 0; row < rows; ++row)
    history.ground_acceleration[3 * row] = std::sin(row * row);
  const GroundHistory ground = integrate_ground(history);
  SolverOutput output = {Samples{.values = {{}}}};
  for (std::size_t row = 0; row < rows; row += 5) {
    output[0].times.push_back(static_cast<double>(row) * step);
    output[0].values[0].push_back(-ground[0].displacement[row]);
  }
  const Motion motion = resample(output, {}, {Dof::ux}, step, ground);
  for (std::size_t row = 0; row < rows; ++row) {
    EXPECT_NEAR(motion.acceleration[row] + ground[0].acceleration[row], 0.0, 1e-9);
  }
}

TEST(BatchResampling, DropsWhatComesBeforeTheStartTime) {
  SolverOutput output = written(every(step, -1.0), 2);
  for (Samples& samples : output) {
    for (double& time : samples.times) time += 1.0;
  }
  EXPECT_EQ(resampled(output, {.start_time = 1.0}).displacement.size(), rows);
  EXPECT_LT(worst_error(resampled(output, {.start_time = 1.0})), 1e-4);
}

TEST(BatchResampling, FailsOnOutputThatIsShortLongCoarseOrOutOfOrder) {
  const auto failure = [](const SolverOutput& output) {
    return message_of([&] { resampled(output); }, ErrorKind::numerical);
  };
  EXPECT_THAT(failure(written(every(step, 0.0, 1.998), 1)),
              HasSubstr("ends early, at t = 1.998 s"));
  EXPECT_THAT(failure(written(every(step, 0.0, 3.0), 1)), HasSubstr("output.start_time"));
  EXPECT_THAT(failure(written(every(0.025), 1)), HasSubstr("too coarse"));
  EXPECT_THAT(failure(written(every(step, 0.5), 1)), HasSubstr("none from t = 0 s to 0.5 s"));
  EXPECT_NO_THROW(resampled(written(every(0.025), 1), {.longest_interval = 0.025}));
  Vector swapped = every(step);
  std::swap(swapped[10], swapped[11]);
  EXPECT_THAT(failure(written(swapped, 1)), HasSubstr("time goes back"));
  SolverOutput mixed = written(every(step), 1);
  mixed[1] = written(every(2.0 * step), 2)[1];
  EXPECT_THAT(failure(mixed), HasSubstr("different times"));
}

}  // namespace
}  // namespace seam::testing
