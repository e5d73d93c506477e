#include <numbers>

#include <fmt/core.h>

#include "tests/numerical_client/solver_support.hpp"

namespace seam::testing {
namespace {

constexpr double omega = 5.0 * std::numbers::pi;

/// The forces of the fifth cycle of 15 mm at 2.5 Hz.
Vector fifth_cycle(const std::string& file, double step) {
  Driven damper(read_mr_damper_node, file, step);
  const auto per_cycle = static_cast<int>(std::lround(0.4 / step));
  Vector forces;
  for (int i = 0; i <= 5 * per_cycle; ++i) {
    damper.aim_at_sine(i, 0.015, omega);
    const double force = damper.take().force[0];
    if (i >= 4 * per_cycle) forces.push_back(force);
  }
  return forces;
}

// From two other programs' converged solutions of Spencer's equations, rounded to 0.01 N.
TEST(MrDamper, ReachesTheKnownForcesAtEachVoltage) {
  for (const auto& [voltage, least, greatest] :
       {std::array{0.0, -622.05, 478.10}, std::array{0.75, -983.75, 839.83},
        std::array{1.5, -1340.04, 1196.19}, std::array{2.25, -1691.18, 1547.41}}) {
    const Vector forces = fifth_cycle(fmt::format("voltage = {}", voltage), 5e-4);
    EXPECT_NEAR(std::ranges::min(forces), least, 0.01) << voltage;
    EXPECT_NEAR(std::ranges::max(forces), greatest, 0.01) << voltage;
  }
}

TEST(MrDamper, IsAsAccurateAtACoarseStep) {
  const Vector fine = fifth_cycle("voltage = 2.25", 2e-5);
  const Vector coarse = fifth_cycle("voltage = 2.25", 0.01);
  // At the reversals, the cubic's velocity is up to 7e-6 m/s off the sine's: 0.2 N through c1.
  for (std::size_t i = 0; i < coarse.size(); ++i) EXPECT_NEAR(coarse[i], fine[500 * i], 0.2) << i;
}

TEST(MrDamper, StartsWithTheAccumulatorsForceAndDeclaresItsDashpots) {
  Driven damper(read_mr_damper_node, "voltage = 1");
  EXPECT_NEAR(damper.take().force[0], -71.5, 1e-12);
  EXPECT_NEAR(entry(damper.declared.step.damping), 2450.0 * 28595.0 / 31045.0, 1e-9);
  EXPECT_NEAR(damper.push({0.043}).force[0], -50.0, 1e-12);
}

TEST(MrDamper, FollowsAChangeOfVoltageWithItsLag) {
  Driven damper(read_mr_damper_node, "k0 = 0\nk1 = 0\nc0b = 0\nc1b = 0", 1.0 / 190.0);
  damper.command.motion.velocity = {0.2};
  double force = 0.0;
  for (int i = 0; i <= 51; ++i) {
    damper.command.time_step = i == 0 ? 0.0 : damper.step;
    damper.command.motion.displacement = {0.2 * i * damper.step};
    damper.command.inputs = {i == 51 ? 2.0 : 0.0};
    force = damper.take().force[0];
  }
  // z is at its limit, and one time constant has passed.
  const double alpha = 14000.0 + 69500.0 * 2.0 * (1.0 - std::exp(-1.0));
  EXPECT_NEAR(force, 28300.0 / 30400.0 * (alpha * std::sqrt(301.0 / 7.26e6) + 2100.0 * 0.2), 1e-4);
}

TEST(MrDamper, TakesThePapersCentimetres) {
  const Vector si = fifth_cycle("voltage = 1", 0.01);
  const Vector paper = fifth_cycle(
      "units = { length = 'cm' }\nvoltage = 1\nc0a = 21\nalpha_b = 695\nx0 = 14.3\nbeta = 363\n"
      "gamma = 363",
      0.01);
  for (std::size_t i = 0; i < si.size(); ++i) EXPECT_NEAR(paper[i], si[i], 1e-8);
}

TEST(MrDamper, RefusesANegativeVoltageAndAnAbsurdMove) {
  Driven damper(read_mr_damper_node, "");
  damper.command.inputs = {-1.0};
  EXPECT_THAT(message_of([&] { damper.ask(); }), HasSubstr("voltage is -1"));
  damper.command = {.time_step = 0.01, .motion = {{1e9}, {0.0}, {0.0}}, .inputs = {1.0}};
  EXPECT_THAT(message_of([&] { damper.ask(); }, ErrorKind::numerical), HasSubstr("1e+09 m"));
}

}  // namespace
}  // namespace seam::testing
