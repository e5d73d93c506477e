#include <cmath>
#include <numbers>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/dynamics/vectors.hpp"
#include "substructure_server/hardware/simulated_rig.hpp"
#include "tests/substructure_server/hardware/fake_rig.hpp"

namespace seam::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

std::unique_ptr<Substructure> simulated(const std::string& text, const LinearStub& model,
                                        double step = 0.01) {
  auto node = lab::LabFactory::of(lab_settings(text, model))();
  node->start({step});
  return node;
}

LinearStub specimen(const std::vector<Dof>& dofs, const SparseMatrix& stiffness) {
  return LinearStub({stiffness}, {.points = {{"top", dofs}}});
}

const std::string slow_rig =
    "controller = { protocol = 'simulated' }\nspecimen = { model = 'model' }\n"
    "simulation = { arm = true }\nmotion = { hold_time = 0.5 }\n";

TEST(Setup, TwoActuatorsShareAForceAndAMomentByTheLeverRule) {
  const auto node =
      simulated(slow_rig + R"(setup = { kind = 'two-actuators' }
      actuator = [{ name = 'a', stroke = 1, force = 100, arm = -0.5 },
                  { name = 'b', stroke = 1, force = 100, arm = 1.5 }])",
                specimen({Dof::ux, Dof::rz}, SparseMatrix::diagonal(Vector{400, 300})));
  const Answer answer = step_to(*node, {0.02, 0.01});
  EXPECT_THAT(answer.force, Pointwise(DoubleNear(1e-9), {8.0, 3.0}));
  EXPECT_THAT(answer.outputs, Pointwise(DoubleNear(1e-9), {0.015, 4.5, 0.035, 3.5}));
}

TEST(Setup, ThreeActuatorsFollowALargeSwayExactly) {
  const auto node =
      simulated(slow_rig + R"(setup = { kind = 'three-actuators' }
      actuator = [{ name = 'side', stroke = 4, force = 100, base = [-5, 0], head = [-1, 0] },
                  { name = 'left', stroke = 4, force = 100, base = [-1, -4], head = [-1, 0] },
                  { name = 'right', stroke = 4, force = 100, base = [1, -4], head = [1, 0] }])",
                specimen({Dof::ux, Dof::uy, Dof::rz}, SparseMatrix::diagonal(Vector{10, 20, 30})));
  const Answer answer = step_to(*node, {3.0, 0.0, 0.0});
  EXPECT_NEAR(answer.outputs[0], 3.0, 1e-9);
  EXPECT_NEAR(answer.outputs[2], 1.0, 1e-9);  // The hypotenuse of 3 and 4, less 4.
  EXPECT_THAT(answer.measured.displacement, Pointwise(DoubleNear(1e-9), {3.0, 0.0, 0.0}));
  EXPECT_THAT(answer.force, Pointwise(DoubleNear(1e-8), {30.0, 0.0, 0.0}));
}

RC_GTEST_PROP(Setup, PlanarForcesDoTheActuatorsWork, ()) {
  lab::Kinematics kinematics(
      {{{-3, 0.2}, {-0.5, 0.2}}, {{-1, -2}, {-1, 0.1}}, {{1.2, -2}, {1, 0.1}}});
  const auto any = [] { return *rc::gen::resize(100, rc::gen::inRange(-300, 300)) / 1000.0; };
  Motion u = Motion::at_rest(3);
  u.displacement = {any(), any(), any()};
  const Vector forces = {any(), any(), any()};
  Motion x = Motion::at_rest(3);
  Motion back = x;
  kinematics.to_actuators(u, x);
  kinematics.to_interface(x, back);
  Vector restoring(3);
  kinematics.restoring_force(forces, restoring);
  for (std::size_t dof = 0; dof < 3; ++dof) {
    RC_ASSERT(std::abs(back.displacement[dof] - u.displacement[dof]) < 1e-12);
    Motion nudged = u;
    Motion moved = x;
    nudged.displacement[dof] += 1e-7;
    kinematics.to_actuators(nudged, moved);
    const double work = dot(forces, moved.displacement) - dot(forces, x.displacement);
    RC_ASSERT(std::abs(work / 1e-7 - restoring[dof]) < 1e-6);
  }
}

TEST(Setup, AnActuatorInForceControlHoldsItsLoadWhileAnotherMoves) {
  const auto node = simulated(
      slow_rig +
          R"(setup = { kind = 'matrix', dofs = ['ux', 'uz'], matrix = [[1, 0], [0, -1], [0, 0]] }
      actuator = [{ name = 'lateral', stroke = 1, force = 100 },
                  { name = 'axial', stroke = 1, force = 100, load = 'weight' },
                  { name = 'clamp', stroke = 1, force = 100, load = 7 }])",
      specimen({Dof::ux, Dof::uz}, matrix({{100, 20}, {20, 1000}})));
  const Answer answer = step_to(*node, {0.1, 0.0}, {48.0});
  EXPECT_THAT(answer.measured.displacement, Pointwise(DoubleNear(1e-6), {0.1, -0.05}));
  EXPECT_THAT(answer.force, Pointwise(DoubleNear(1e-3), {9.0, -48.0}));
  EXPECT_NEAR(answer.outputs.back(), 7.0, 1e-12);
  EXPECT_THAT(message_of([&] {
                step_to(*node, {0.1, 0.001}, {48.0});
              }),
              HasSubstr("force control at uz"));
}

TEST(Setup, ASlowRigWarnsOfTheDampingThatItLeavesOut) {
  const auto node = simulated(one_actuator(), LinearStub({matrix({{1.0}}), matrix({{1.0}})}));
  EXPECT_THAT(node->stop().warnings, ::testing::ElementsAre(HasSubstr("viscous damping")));
}

TEST(Setup, ActuatorsThatLeaveADofFreeAreRefused) {
  EXPECT_THAT(message_of([] {
                lab_settings(R"(controller = { protocol = 'udp', address = '127.0.0.1:9' }
                    setup = { kind = 'two-actuators' }
                    actuator = [{ name = 'a', stroke = 1, force = 1, arm = 1 }, { name = 'b', stroke = 1, force = 1, arm = 1 }])");
              }),
              HasSubstr("do not fix every DOF"));
}

TEST(Setup, AShakingTableMovesWithTheGroundAndItsFixtureIsRemoved) {
  const auto node = simulated(R"(controller = { protocol = 'simulated', rate = 1000 }
      specimen = { model = 'model' }
      simulation = { arm = true }
      motion = { mode = 'real-time', delay = 0.015 }
      actuator = { name = 'table', stroke = 0.5, force = 1e4 }
      output = { name = 'pickup', unit = 'g' }
      [setup]
      kind = 'shaking-table'
      fixture_mass = 500
      lowest_frequency = 1e-5
      accelerometers = 'pickup')",
                              LinearStub({matrix({{0.0}}), {}, matrix({{100.0}})}), 0.002);
  // The ground's displacement is 0.01 (1 - cos 6t)^2, and the specimen is a rigid 100 kg.
  Command command{.motion = Motion::at_rest(1)};
  double worst = 0.0;
  for (int step = 0; step <= 2500; ++step, command.time_step = 0.002) {
    command.time = 0.002 * step;
    command.ground_acceleration[0] =
        0.72 * (std::cos(6 * command.time) - std::cos(12 * command.time));
    const double error = step_to(*node, command).force[0] - 100.0 * command.ground_acceleration[0];
    if (step > 1500) worst = std::max(worst, std::abs(error));
  }
  EXPECT_LT(worst, 3.0);  // 2% of the specimen's 144 N, beside the fixture's 720 N.
}

TEST(SimulatedRig, AnswersAStepAsADelayedSecondOrderSystemWithinItsSaturation) {
  const auto respond = [](const std::string& more, int ticks) {
    std::string text = one_actuator(
        "", "simulation = { dead_time = 0.02, bandwidth = 2, damping_ratio = 1" + more + " }");
    lab::SimulatedRig rig(lab_settings(text), /*keeps_wall_time=*/false);
    lab::Reading reading{{0}, {0}};
    rig.move({{1.0}}, reading);
    for (int tick = 0; tick < ticks; ++tick) rig.read(reading);
    return reading.displacement[0];
  };
  const double phase = 4.0 * std::numbers::pi * 0.1;
  EXPECT_NEAR(respond("", 2), 0.0, 1e-12);
  EXPECT_NEAR(respond("", 12), 1.0 - (1.0 + phase) * std::exp(-phase), 1e-5);
  EXPECT_NEAR(respond(", max_velocity = 0.5", 52), 0.25, 2e-3);
  EXPECT_EQ(respond(", max_stroke = 0.3", 52), 0.3);
}

}  // namespace
}  // namespace seam::testing
