#include <complex>

#include "tests/numerical_client/solver_support.hpp"

namespace seam::testing {
namespace {

const std::string linear = "mass = 100\nstiffness = 1e4\ndamping = 400\n";

TEST(TunedMass, IsItsSpringWithinAStepAndItsMassInSlowMotion) {
  const Driven damper(read_tuned_mass_node, linear, 1e-4);
  // Within the step the mass gives way by about c dt / 2m = 2e-4.
  EXPECT_NEAR(entry(damper.declared.step.stiffness), 1e4, 3.0);
  EXPECT_NEAR(entry(damper.declared.step.damping), 400.0, 0.1);
  EXPECT_TRUE(damper.declared.step.mass.is_zero());
  EXPECT_TRUE(damper.declared.slow->stiffness.is_zero());
  EXPECT_TRUE(damper.declared.slow->damping.is_zero());
  EXPECT_NEAR(entry(damper.declared.slow->mass), 100.0, 1e-12);
  EXPECT_EQ(damper.node->describe().own_mass, (Vector3{100.0, 0.0, 0.0}));
  EXPECT_TRUE(damper.node->describe().needs_ground_motion);
}

TEST(TunedMass, ReachesTheSteadyStateAtAnyStep) {
  const double omega = 9.0;
  const std::complex<double> link(1e4, 400.0 * omega);
  const std::complex<double> impedance =
      -100.0 * omega * omega * link / (link - 100.0 * omega * omega);
  for (const double step : {0.001, 0.01, 0.05}) {
    Driven damper(read_tuned_mass_node, linear, step);
    for (int i = 0; i * step < 7.0; ++i) {
      damper.aim_at_sine(i, 1.0, omega);
      const double force = damper.take().force[0];
      if (i * step < 6.0) continue;
      // Near resonance, the substeps' error of period, 3e-5, grows fivefold.
      EXPECT_NEAR(force, (impedance * std::polar(1.0, omega * i * step)).imag(),
                  3e-4 * std::abs(impedance));
    }
  }
}

TEST(TunedMass, SwingsUnderASuddenGroundAcceleration) {
  Driven damper(read_tuned_mass_node, "mass = 100\nstiffness = 1e4", 0.02);
  damper.command.ground_acceleration = {2.0, 0.0, 0.0};
  for (int i = 0; i < 30; ++i) {
    damper.aim_at_sine(i, 0.0, 0.0);
    const Answer answer = damper.take();
    // The phase lags by 3e-5 of 6 rad.
    EXPECT_NEAR(answer.force[0], 200.0 * (1.0 - std::cos(10.0 * i * 0.02)), 0.05);
    EXPECT_NEAR(answer.outputs[0], -answer.force[0] / 1e4, 1e-15);
  }
}

TEST(TunedMass, HangsUnderGravityAndStaysThere) {
  Driven damper(read_tuned_mass_node,
                linear + "dof = 'uz'\nlaw = 'bilinear'\nyield_force = 500\nhardening = 0.1");
  damper.command.gravity = {0.0, 0.0, -10.0};
  const Answer hanging = damper.push({0.0});
  EXPECT_NEAR(hanging.force[0], 1000.0, 1e-6);
  EXPECT_NEAR(hanging.outputs[0], -(0.05 + 0.5), 1e-9);
  for (int i = 0; i < 10; ++i) {
    damper.aim_at_sine(i, 0.0, 0.0);
    EXPECT_NEAR(damper.take().force[0], 1000.0, 1e-6);
  }
}

}  // namespace
}  // namespace seam::testing
