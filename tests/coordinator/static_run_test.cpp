#include <cmath>

#include "core/units.hpp"
#include "tests/coordinator/stub_experiment.hpp"

namespace seam::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

class StaticRun : public StubExperiment {
 protected:
  /// A spring of 100 that goes on at `hardening` beyond a force of 10.
  std::shared_ptr<LinearStub::Calls> softening(double hardening, bool can_revert) {
    Description description = chain_of(1);
    description.can_revert = can_revert;
    LinearStub stub({matrix({{hardening}})}, description);
    stub.declared.stiffness = matrix({{100.0}});
    stub.extra = [=](const Command& command, Answer& answer) {
      answer.force[0] +=
          (100.0 - hardening) * std::clamp(command.motion.displacement[0], -0.1, 0.1);
    };
    return node("spring", stub);
  }

  Vector statics(const std::string& header) const { return column(header, "static.csv"); }

  const std::string one_spring =
      "point = [{ name = 'top', dofs = 'ux', mass = 2 }]\n"
      "substructure = [{ name = 's', points = 'top', file = 'spring' }]\n";
  const std::string two_in_series =
      "point = [{ name = 'a', dofs = 'ux' }, { name = 'b', dofs = 'ux' }]\n"
      "substructure = [{ name = 'low', between = ['ground', 'a'], file = 'spring' },\n"
      "                { name = 'high', between = ['a', 'b'], file = 'spring' }]\n";
};

TEST_F(StaticRun, GravityStaysOnAndTheStructureStaysStill) {
  const auto calls = spring("spring", 50.0);
  const std::string text =
      one_spring +
      "analysis = { step = 0.01, duration = 1 }\nstage = { gravity = '-x', steps = 4 }";
  EXPECT_THAT(check(text), ::testing::ContainsRegex("weight of the points +-19.6133"));
  const Summary summary = run(text);
  const double sag = -2.0 * standard_gravity / 50.0;
  EXPECT_THAT(statics("top_ux_displacement_m"),
              Pointwise(DoubleNear(1e-14), {0.0, sag / 4, sag / 2, sag * 3 / 4, sag}));
  EXPECT_THAT(column("top_ux_displacement_m"), ::testing::Each(DoubleNear(sag, 1e-13)));
  EXPECT_EQ(calls->trials.back().gravity[0], -standard_gravity);
  EXPECT_NEAR(summary.energy.input, 25.0 * sag * sag, 1e-12);
}

TEST_F(StaticRun, ACyclicStageImposesItsPathAndBalancesTheRest) {
  spring("spring", 50.0);
  const Summary summary = run(
      two_in_series + "stage = { impose = { point = 'b', amplitudes = 0.2 }, increment = 0.1 }");
  const Vector path = {0, 0.1, 0.2, 0.1, 0, -0.1, -0.2, -0.1, 0};
  EXPECT_THAT(statics("b_ux_displacement_m"), Pointwise(DoubleNear(1e-15), path));
  EXPECT_NEAR(statics("a_ux_displacement_m")[2], 0.1, 1e-15);
  EXPECT_NEAR(statics("b_ux_imposing_force_N")[2], 5.0, 1e-13);
  EXPECT_NEAR(statics("high_a_ux_force_N")[2], -5.0, 1e-13);
  EXPECT_EQ(summary.static_steps, 8);
  EXPECT_LT(summary.energy.relative_error, 1e-12);
}

TEST_F(StaticRun, TheNextStageLetsAnImposedDofGoGradually) {
  spring("spring", 50.0);
  run(one_spring +
      "stage = [{ impose = { point = 'top', path = 0.4 }, steps = 1 }, { steps = 2 }]");
  EXPECT_THAT(statics("top_ux_displacement_m"), Pointwise(DoubleNear(1e-15), {0.0, 0.4, 0.2, 0.0}));
}

TEST_F(StaticRun, ASoftSpringReachesEquilibriumWithNoTangent) {
  softening(0.5, /*can_revert=*/true);
  run(one_spring + "stage = { load = { point = 'top', value = 11 }, steps = 2 }");
  EXPECT_NEAR(statics("top_ux_displacement_m").back(), 0.1 + 1.0 / 0.5, 1e-8);
}

TEST_F(StaticRun, ASpecimenIsNeverTakenPastItsEquilibrium) {
  const auto calls = softening(20.0, /*can_revert=*/false);
  EXPECT_EQ(run(one_spring + "stage = { load = { point = 'top', value = 14 } }").status,
            Status::completed);
  EXPECT_EQ(calls->commits, calls->trials.size());
  const Vector moves = statics("top_ux_displacement_m");
  EXPECT_TRUE(std::ranges::is_sorted(moves));
  EXPECT_NEAR(moves.back(), 0.1 + 4.0 / 20.0, 1e-6);
}

TEST_F(StaticRun, ALoadThatCannotBeCarriedEndsTheRunBeforeTheEarthquake) {
  const auto calls = softening(0.0, /*can_revert=*/true);
  const Summary summary = run(one_spring +
                              "analysis = { step = 0.01, duration = 1 }\n"
                              "stage = { name = 'push', load = { point = 'top', value = 12 } }");
  EXPECT_EQ(summary.status, Status::failed);
  EXPECT_THAT(summary.reason, HasSubstr("step 9 of the static stage 'push'"));
  EXPECT_EQ(calls->trials.back().stage, Stage::statics);
}

TEST_F(StaticRun, AMechanismIsRefused) {
  spring("spring", 50.0);
  EXPECT_THAT(refusal(R"(point = [{ name = 'a', dofs = 'ux' }, { name = 'b', dofs = 'ux' }]
      substructure = [{ name = 's', between = ['a', 'b'], file = 'spring' }]
      stage = { load = { point = 'b', value = 1 } })"),
              HasSubstr("no static equilibrium"));
}

/// Holds a point with ux, uy and rz at (0.3, 0.4, 0.1), with `keys` on its one substructure.
std::string held(const std::string& keys) {
  return R"(point = [{ name = 'a', dofs = ['ux', 'uy', 'rz'] }]
      stage = { steps = 1, impose = [{ point = 'a', dof = 'ux', path = 0.3 },
          { point = 'a', dof = 'uy', path = 0.4 }, { point = 'a', dof = 'rz', path = 0.1 }] }
      substructure = [{ name = 's', points = 'a', file = 'node', )" +
         keys + " }]";
}

TEST_F(StaticRun, ARotatedSpringActsAlongItsOwnAxis) {
  spring("node", 100.0);
  for (const char* keys :
       {"rotation = { about = 'z', degrees = 36.86989764584402 }",
        "rotation = [[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]]", "transform = [0.8, 0.6, 0]"}) {
    run(held(keys));
    EXPECT_NEAR(statics("s_a_ux_force_N").back(), 48.0 * 0.8, 1e-12) << keys;
    EXPECT_NEAR(statics("s_a_uy_force_N").back(), 48.0 * 0.6, 1e-12) << keys;
  }
}

TEST_F(StaticRun, AHalfScaleSpecimenGivesFullScaleForces) {
  const auto calls = node("node", LinearStub({SparseMatrix::diagonal(Vector{10, 20, 30})},
                                             {.points = {{"p", {Dof::ux, Dof::uy, Dof::rz}}}}));
  run(held("dofs = ['ux', 'rz'], scale = { displacement = 0.5, force = 0.25 }"));
  EXPECT_EQ(calls->trials.back().motion.displacement, (Vector{0.15, 0.0, 0.1}));
  EXPECT_DOUBLE_EQ(statics("s_a_ux_force_N").back(), 1.5 / 0.25);
  EXPECT_DOUBLE_EQ(statics("s_a_rz_moment_N_m").back(), 3.0 / 0.125);
}

TEST_F(StaticRun, ANodeWithOtherDofsIsRefused) {
  node("node", LinearStub({matrix({{1.0}})}, {.points = {{"p", {Dof::uz}}}}));
  EXPECT_THAT(refusal(held("specimen = true")),
              AllOf(HasSubstr("the DOFs uz"), HasSubstr("ux uy rz")));
}

TEST_F(StaticRun, PointsWithTheSameNamesAreMatchedByName) {
  node("node", LinearStub({SparseMatrix::diagonal(Vector{1.0, 2.0})}));
  run(R"(point = [{ name = 'p0', dofs = 'ux' }, { name = 'p1', dofs = 'ux' }]
      substructure = [{ name = 's', points = ['p1', 'p0'], file = 'node' }]
      stage = { load = { point = 'p1', value = 1 } })");
  EXPECT_NEAR(statics("p1_ux_displacement_m").back(), 0.5, 1e-12);
}

}  // namespace
}  // namespace seam::testing
