#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/signals/random.hpp"
#include "tests/numerical_client/solver_support.hpp"

namespace seam::testing {
namespace {

TEST(Spring, ABilinearLawHardensKinematically) {
  Driven spring(read_spring_node,
                "law = 'bilinear'\nstiffness = 100\nyield_force = 10\nhardening = 0.1");
  spring.command.wants_tangent = true;
  for (const auto& [displacement, force, tangent] :
       {std::array{0.05, 5.0, 100.0}, std::array{0.3, 12.0, 10.0}, std::array{0.15, -3.0, 100.0},
        std::array{0.0, -9.0, 10.0}}) {
    const Answer answer = spring.push({displacement});
    EXPECT_NEAR(answer.force[0], force, 1e-12);
    EXPECT_NEAR(entry(answer.tangent.stiffness), tangent, 1e-12);
  }
}

// With n = 2, z = tanh(d) on first loading; with n = 1, 1 - exp(-d). Both unload along a line.
RC_GTEST_PROP(Spring, ABoucWenLawFollowsItsClosedFormInOneMoveOfAnySize, (bool is_square)) {
  const double far = std::pow(10.0, *rc::gen::inRange(-300, 600) / 100.0);
  Driven spring(
      read_spring_node,
      fmt::format("law = 'bouc-wen'\nstiffness = 1\nyield_force = 1\nn = {}", is_square ? 2 : 1));
  const double z = is_square ? std::tanh(far) : -std::expm1(-far);
  // Fourth-order steps of a tenth of the law's own scale.
  RC_ASSERT(std::abs(spring.push({far}).force[0] - z) < 1e-6);
  RC_ASSERT(std::abs(spring.push({far - z / 2.0}).force[0] - z / 2.0) < 1e-6);
}

TEST(Spring, TakesItsFilesUnitsAlsoAboutAnAxis) {
  Driven hinge(read_spring_node,
               "units = { length = 'mm', force = 'kN' }\ndof = 'rz'\nlaw = 'bilinear'\n"
               "stiffness = 5000\nyield_moment = 50");
  EXPECT_NEAR(hinge.push({0.001}).force[0], 5.0, 1e-12);
  EXPECT_NEAR(hinge.push({0.1}).force[0], 50.0, 1e-12);
}

TEST(Mass, AnswersItsInertiaAndItsWeight) {
  Driven mass(read_mass_node, "mass = 3\ndof = 'uz'");
  mass.command = {.time_step = 0.01,
                  .motion = {{1.0}, {1.0}, {2.0}},
                  .ground_acceleration = {7.0, 7.0, 0.5},
                  .gravity = {0.0, 0.0, -10.0}};
  EXPECT_DOUBLE_EQ(mass.ask().force[0], 37.5);
  EXPECT_EQ(entry(mass.declared.step.mass), 3.0);
}

TEST(Dashpot, ResistsOnlyInTheDynamicStage) {
  Driven dashpot(read_dashpot_node, "damping = 4");
  dashpot.command.motion.velocity = {2.0};
  EXPECT_EQ(dashpot.take().force[0], 8.0);
  EXPECT_EQ(dashpot.push({1.0}).force[0], 0.0);
  EXPECT_FALSE(dashpot.node->describe().needs_ground_motion);
}

TEST(Structure, AMaxwellElementRelaxesAtAnyStep) {
  for (const double step : {0.002, 0.25}) {
    Driven maxwell(read_structure_node,
                   "dofs = 'ux'\ninterface = 'end'\npoint = { name = 'joint' }\nspring = [\n"
                   "{ between = ['end', 'joint'], stiffness = 100 },\n"
                   "{ between = ['joint', 'ground'], damping = 10 }]",
                   step);
    maxwell.command.motion.velocity = {1.0};
    for (int i = 0; i * step <= 0.5; ++i) {
      maxwell.command.time_step = i == 0 ? 0.0 : step;
      maxwell.command.motion.displacement = {i * step};
      // The trapezoidal rule at a fiftieth of the relaxation time.
      EXPECT_NEAR(maxwell.take().force[0], -10.0 * std::expm1(-10.0 * i * step), 2e-4);
    }
  }
}

TEST(ShearBuilding, CondensesItsInnerStoreysAndNamesTheirDrifts) {
  Driven building(
      read_shear_building_node,
      "stiffness = [300, 200, 600]\nmass = 6\nlaw = 'bilinear'\nyield_force = [50, 10, 50]\n"
      "hardening = 0.1\ninterface = 3\noutputs = ['drift', 'shear']");
  EXPECT_NEAR(entry(building.declared.slow->stiffness), 100.0, 1e-10);
  EXPECT_NEAR(entry(building.declared.slow->mass), 6.0 * (1.0 / 9.0 + 25.0 / 36.0 + 1.0), 1e-10);
  EXPECT_EQ(building.node->describe().outputs[2].name, "drift2");
  building.command.wants_tangent = true;
  const Answer answer = building.push({0.04 + 0.15 + 0.02});
  EXPECT_THAT(answer.outputs, ::testing::Pointwise(::testing::DoubleNear(1e-8),
                                                   Vector{0.04, 12.0, 0.15, 12.0, 0.02, 12.0}));
  EXPECT_NEAR(entry(answer.tangent.stiffness), 1.0 / (1.0 / 300.0 + 1.0 / 20.0 + 1.0 / 600.0),
              1e-9);
}

TEST(ShearBuilding, DeclaresASparseStiffnessForThousandsOfFloors) {
  std::string floors;
  for (int floor = 2; floor <= 4000; floor += 2) floors += fmt::format("{},", floor);
  const Driven building(read_shear_building_node,
                        "storeys = 4000\nstiffness = 2\ninterface = [" + floors + "]");
  const SparseMatrix& stiffness = building.declared.step.stiffness;
  EXPECT_EQ(stiffness.entries().size(), 3U * 2000 - 2);
  EXPECT_NEAR(entry(stiffness, 700, 700), 2.0, 1e-12);
  EXPECT_NEAR(entry(stiffness, 700, 701), -1.0, 1e-12);
}

const std::vector<std::pair<NodeReader, std::string>> every_sort = {
    {read_spring_node, "law = 'bouc-wen'\nstiffness = 1e4\nyield_force = 20\ndamping = 5"},
    {read_mr_damper_node, "voltage = 1"},
    {read_tuned_mass_node, "mass = 10\nstiffness = 1e4\ndamping = 20"},
    {read_tuned_mass_node, "mass = 10\nstiffness = 1e4\nlaw = 'bouc-wen'\nyield_force = 20"},
    {read_shear_building_node,
     "storeys = 6\nmass = 10\nstiffness = 1e5\nlaw = 'bilinear'\nyield_force = 30\ninterface = 3"},
};

void aim_anywhere(Driven& driven, Random& random) {
  driven.command.motion = {{0.003 * random.normal()}, {0.1 * random.normal()}, {random.normal()}};
}

RC_GTEST_PROP(Contract, TrialsLeaveNoTraceAndAResetForgetsAll, (std::uint32_t seed)) {
  const auto& [read, text] = every_sort[seed % every_sort.size()];
  Driven plain(read, text);
  Driven pestered(read, text);
  Random random(seed);
  for (int i = 0; i < 3; ++i) {
    pestered.aim_at_sine(i, 0.02, 30.0);
    pestered.take();
  }
  pestered.node->reset();
  for (int i = 0; i < 6; ++i) {
    plain.command.time_step = i == 0 ? 0.0 : plain.step;
    plain.command.ground_acceleration[0] = random.normal();
    aim_anywhere(plain, random);
    pestered.command = plain.command;
    pestered.command.wants_tangent = true;
    aim_anywhere(pestered, random);
    pestered.ask();
    pestered.command = plain.command;
    RC_ASSERT(plain.ask().force == pestered.ask().force);
    Motion corrected = plain.command.motion;
    corrected.displacement[0] += 1e-5;
    plain.node->commit(corrected);
    pestered.node->commit(corrected);
  }
}

RC_GTEST_PROP(Contract, ACommitMovesOnToTheCorrectedMotion, (std::uint32_t seed)) {
  const auto& [read, text] = every_sort[seed % every_sort.size()];
  Driven exact(read, text);
  Driven corrected(read, text);
  Random random(seed);
  for (int i = 0; i < 5; ++i) {
    exact.aim_at_sine(i, 0.01, 20.0);
    corrected.command = exact.command;
    if (i == 4) RC_ASSERT(std::abs(exact.ask().force[0] - corrected.ask().force[0]) < 1e-8);
    aim_anywhere(corrected, random);
    exact.take();
    corrected.ask();
    corrected.node->commit(exact.command.motion);
  }
}

TEST(Contract, ALinearInsideDeclaresTheExactDerivativesOfItsStep) {
  Driven building(read_shear_building_node,
                  "storeys = 4\nmass = 10\nstiffness = 1e5\ndamping = 30\ninterface = [1, 4]");
  building.aim_at_sine(0, 0.01, 20.0);
  building.take();
  building.aim_at_sine(1, 0.01, 20.0);
  Vector expected = building.ask().force;
  const Matrices& declared = building.declared.step;
  const Motion change{{1e-3, -2e-3}, {0.1, 0.3}, {2.0, -1.0}};
  declared.stiffness.add_product(change.displacement, expected);
  declared.damping.add_product(change.velocity, expected);
  declared.mass.add_product(change.acceleration, expected);
  for (const auto quantity : {&Motion::displacement, &Motion::velocity, &Motion::acceleration}) {
    for (const int i : {0, 1}) (building.command.motion.*quantity)[i] += (change.*quantity)[i];
  }
  EXPECT_THAT(building.ask().force, ::testing::Pointwise(::testing::DoubleNear(1e-9), expected));
}

}  // namespace
}  // namespace seam::testing
