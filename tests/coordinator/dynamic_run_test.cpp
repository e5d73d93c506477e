#include <cmath>
#include <limits>

#include "proto/journal_reader.hpp"
#include "tests/coordinator/stub_experiment.hpp"

namespace seam::testing {
namespace {

using DynamicRun = StubExperiment;

/// A mass of 2 on the node file "spring", for 1 s. With a stiffness of 50, omega is 5.
std::string oscillator(const std::string& point = "", const std::string& substructure = "") {
  return "analysis = { step = 0.001, duration = 1 }\n"
         "point = [{ name = 'top', dofs = ['ux'], mass = 2" +
         point +
         " }]\n"
         "substructure = [{ name = 'spring', points = ['top'], file = 'spring'" +
         substructure + " }]\n";
}

const std::string displaced = ", initial_displacement = 0.1";

TEST_F(DynamicRun, ASteadyGroundAccelerationGivesTheClosedForm) {
  spring("spring", 50.0);
  scratch.write("ground.csv", "time_s,acceleration_m_s2\n0,3\n1,3\n2,3\n");
  const Summary summary = run(oscillator() + "ground_motion = { record = 'ground.csv' }");
  EXPECT_EQ(summary.status, Status::completed);
  const double expected = -3.0 / 25.0 * (1.0 - std::cos(5.0));
  EXPECT_NEAR(column("top_ux_displacement_m").back(), expected, 2e-6);  // The period's error.
  EXPECT_NEAR(column("spring_top_ux_force_N").back(), 50.0 * expected, 1e-4);
  EXPECT_EQ(column("top_ux_acceleration_m_s2").front(), -3.0);
  EXPECT_NEAR(summary.energy.input, -6.0 * expected, 1e-4);
  EXPECT_LT(summary.energy.relative_error, 1e-12);
}

TEST_F(DynamicRun, EachDirectionHasItsOwnGroundMotion) {
  node("bearing", LinearStub({SparseMatrix::diagonal(Vector{50, 50, 50, 7})},
                             {.points = {{"p", {Dof::ux, Dof::uy, Dof::uz, Dof::rz}}}}));
  scratch.write("ground.csv", "time_s,acceleration_m_s2\n0,1\n1,1\n2,1\n");
  run(R"(analysis = { step = 0.001 }
      point = [{ name = 'a', dofs = ['ux', 'uy', 'uz', 'rz'], mass = 2 }]
      substructure = [{ name = 's', points = ['a'], file = 'bearing' }]
      ground_motion = [{ record = 'ground.csv', direction = 'uz', scale = 3 },
                       { record = 'ground.csv', direction = 'uy', pga = 2 }])");
  const double unit = -(1.0 - std::cos(10.0)) / 25.0;
  EXPECT_EQ(column("a_ux_displacement_m").back(), 0.0);
  EXPECT_NEAR(column("a_uy_displacement_m").back(), 2 * unit, 1e-5);
  EXPECT_NEAR(column("a_uz_displacement_m").back(), 3 * unit, 1e-5);
  EXPECT_EQ(column("s_a_rz_moment_N_m").back(), 0.0);
}

TEST_F(DynamicRun, ALoadTableIsLinearBetweenItsRows) {
  spring("spring", 50.0);
  scratch.write("load.csv", "Time (s);Force (kN)\n0;0\n2;0,1\n");
  run(oscillator() + "load = { point = 'top', table = 'load.csv' }");
  EXPECT_NEAR(column("top_ux_displacement_m").back(), 1.0 - std::sin(5.0) / 5.0, 1e-5);
}

/// Two storeys of 900 N/m and three masses of 1 kg, on a bearing.
class IsolatedBuilding : public DynamicRun {
 protected:
  Vector roof_motion(double bearing, const std::string& damping, const std::string& more = "") {
    node("building", LinearStub({matrix({{900, -900, 0}, {-900, 1800, -900}, {0, -900, 900}})}));
    spring("bearing", bearing);
    run(R"(analysis = { step = 0.002, duration = 4 }
        point = [{ name = 'base', dofs = 'ux', mass = 1 }, { name = 'floor', dofs = 'ux', mass = 1 },
                 { name = 'roof', dofs = 'ux', mass = 1 }]
        load = { point = 'roof', value = 1 }
        substructure = [{ name = 'building', points = ['base', 'floor', 'roof'], file = 'building' },
                        { name = 'bearing', points = 'base', file = 'bearing' })" +
        more + "]\n[[damping]]\nkind = 'rayleigh'\nsubstructures = 'building'\n" + damping);
    return column("roof_ux_displacement_m");
  }

  const std::string by_ratio = "ratio = 0.05\nmodes = [1, 2]";
  // With the base fixed, omega = 30 (sqrt 5 -+ 1) / 2. Their sum is 30 sqrt 5, their product 900.
  const double stiffness_factor = 2 * 0.05 / (30 * std::sqrt(5.0));
  const double mass_factor = 900 * stiffness_factor;
};

TEST_F(IsolatedBuilding, RayleighDampingDoesNotDragOnItsRigidMotion) {
  // Undamped, a sudden load takes it to twice its static 1 / 8 m. The storeys add under 2%.
  EXPECT_NEAR(std::ranges::max(roof_motion(8.0, by_ratio)), 0.25, 0.005);
  // Factors are taken as they are given: this one is 41% of critical on the bearing.
  EXPECT_LT(std::ranges::max(roof_motion(8.0, fmt::format("mass_factor = {}", mass_factor))), 0.17);
}

TEST_F(IsolatedBuilding, RayleighDampingIsThatOfDashpotsFromTheBaseToEachMass) {
  node("dashpot", LinearStub({matrix({{0}}), matrix({{mass_factor}})}));
  const Vector expected =
      roof_motion(900.0, fmt::format("stiffness_factor = {}", stiffness_factor),
                  ", { name = 'a', between = ['base', 'floor'], file = 'dashpot' }"
                  ", { name = 'b', between = ['base', 'roof'], file = 'dashpot' }");
  EXPECT_THAT(roof_motion(900.0, by_ratio),
              ::testing::Pointwise(::testing::DoubleNear(1e-9), expected));
}

TEST_F(DynamicRun, OnePatternReplacesSeveralNodes) {
  spring("old", 1.0);
  const auto calls = spring("new", 1.0);
  overrides.nodes = {"bearing_*=" + (scratch.path() / "new").string()};
  run(R"(analysis = { step = 0.1, duration = 1 }
      point = [{ name = 'top', dofs = 'ux', mass = 2 }]
      substructure = [{ name = 'bearing_a', points = 'top', file = 'old' },
                      { name = 'frame', points = 'top', file = 'old' },
                      { name = 'bearing_b', points = 'top', file = 'old' }])");
  EXPECT_EQ(calls->stops, 2);
}

TEST_F(DynamicRun, DampingCoversOnlyTheSubstructuresThatItNames) {
  spring("frame", 50.0);
  spring("device", 150.0);
  for (const std::string kind : {"kind = 'modal'", "kind = 'rayleigh', modes = 1"}) {
    run(R"(analysis = { step = 0.001, duration = 1 }
        point = [{ name = 'top', dofs = 'ux', mass = 2, initial_velocity = 1 }]
        substructure = [{ name = 'frame', points = 'top', file = 'frame' },
                        { name = 'device', points = 'top', file = 'device' }]
        damping = { ratio = 0.1, substructures = ['frame'], )" +
        kind + " }");
    // c = 2 (0.1) (5) (2) = 2, and the whole structure has omega = 10.
    const double damped = std::sqrt(100.0 - 0.25);
    EXPECT_NEAR(column("top_ux_displacement_m").back(), std::exp(-0.5) * std::sin(damped) / damped,
                1e-5);
  }
}

TEST_F(DynamicRun, AControllersOutputArrivesOneStepLater) {
  Description sensor = chain_of(1);
  sensor.outputs = {{"reading", "m"}};
  LinearStub controller({matrix({{50.0}})}, sensor);
  controller.extra = [](const Command& command, Answer& answer) {
    answer.outputs[0] = command.time;
  };
  node("controller", controller);
  Description driven = chain_of(1);
  driven.inputs = {{"a", "m"}, {"b", "V"}, {"c", "V", 7.0}};
  const auto calls = node("device", LinearStub({matrix({{1.0}})}, driven));
  scratch.write("b.csv", "time_s,b_mV\n0,1000\n0.3,2000\n");
  run(R"(analysis = { step = 0.1, duration = 0.5 }
      point = [{ name = 'top', dofs = 'ux', mass = 2 }]
      [[substructure]]
      name = 'device'
      points = 'top'
      file = 'device'
      inputs = { a = { from = 'controller.reading', initial = 9 }, b = { table = 'b.csv', hold = true } }
      [[substructure]]
      name = 'controller'
      points = 'top'
      file = 'controller')");
  EXPECT_EQ(calls->trials[0].inputs, (Vector{9.0, 1.0, 7.0}));
  EXPECT_EQ(calls->trials[2].inputs, (Vector{0.1, 1.0, 7.0}));
  EXPECT_EQ(calls->trials[3].inputs, (Vector{0.2, 2.0, 7.0}));
}

TEST_F(DynamicRun, AReplacingNodeWithNoInputsDropsAConstantButNotAHistory) {
  spring("spring", 50.0);
  overrides.nodes = {"spring=" + scratch / "spring"};
  EXPECT_EQ(run(oscillator("", ", inputs = { voltage = 1 }")).status, Status::completed);
  EXPECT_THAT(refusal(oscillator("", ", inputs = { voltage = { from = 'a.b' } }")),
              HasSubstr("unknown key 'voltage'"));
}

TEST_F(DynamicRun, StiffnessMayBeGivenOrProbed) {
  Description specimen = chain_of(1);
  specimen.can_revert = false;
  LinearStub stub({matrix({{50.0}})}, specimen);
  stub.declared = {};
  const auto calls = node("spring", stub);
  EXPECT_THAT(refusal(oscillator()), HasSubstr("declares no stiffness"));
  EXPECT_THAT(check(oscillator("", ", stiffness = 'probe'")), HasSubstr("to be probed"));
  EXPECT_TRUE(calls->trials.empty());

  run(oscillator(displaced, ", stiffness = 'probe', probe = { displacement = 0.002 }"));
  EXPECT_EQ(calls->trials[1].motion.displacement[0], -0.002);
  const double probed = column("top_ux_displacement_m").back();
  run(oscillator(displaced, ", stiffness = 50"));
  EXPECT_NEAR(column("top_ux_displacement_m").back(), probed, 1e-14);
  EXPECT_NEAR(probed, 0.1 * std::cos(5.0), 2e-6);
}

TEST_F(DynamicRun, AnIteratingIntegratorNeverMeetsASpecimen) {
  Description specimen = chain_of(1);
  specimen.can_revert = false;
  const auto calls = node("spring", LinearStub({matrix({{50.0}})}, specimen));
  overrides.integrator = "hht";
  EXPECT_THAT(refusal(oscillator("", ", stiffness = 'probe'")),
              HasSubstr("cannot take a trial back"));
  EXPECT_TRUE(calls->trials.empty());
}

TEST_F(DynamicRun, ThinnedRowsKeepThePeakOfEveryStep) {
  spring("spring", 50.0);
  const Summary summary = run(oscillator(", initial_velocity = 1") +
                              "output = { every = 500, columns = ['*_force_N'] }");
  EXPECT_EQ(read_table(out / "response.csv").columns.size(), 2);
  EXPECT_EQ(column("time_s"), (Vector{0.0, 0.5, 1.0}));
  EXPECT_NEAR(std::abs(summary.peaks.front().value), 0.2, 1e-6);
}

TEST_F(DynamicRun, TheJournalHoldsEachCommittedExchange) {
  const auto calls = spring("spring", 50.0);
  run(oscillator(displaced, ", specimen = true, scale = { displacement = 0.5, force = 0.5 }"));
  const Vector displacements = column("top_ux_displacement_m");
  JournalReader journal(out);
  EXPECT_TRUE(journal.header().substructures.at(0).specimen);
  std::size_t steps = 0;
  for (; const JournalStep* step = journal.next(); ++steps) {
    const auto& [command, answer, committed] = step->exchanges.at(0);
    ASSERT_EQ(command.motion, calls->trials.at(steps).motion);
    ASSERT_EQ(command.time_step, calls->trials.at(steps).time_step);
    ASSERT_EQ(answer.force[0], 50.0 * command.motion.displacement[0]);
    ASSERT_EQ(committed.displacement[0], 0.5 * displacements.at(steps));
  }
  EXPECT_EQ(steps, 1001);
}

TEST_F(DynamicRun, ATornJournalEndsEarlyAndADamagedOneIsRefused) {
  spring("spring", 50.0);
  overrides.duration = 10.0;
  run(oscillator(displaced));
  std::string bytes = read_text(out / "journal.bin");
  const auto count_steps = [&] {
    scratch.write("copy/journal.bin", bytes);
    JournalReader journal(scratch / "copy");
    int steps = 0;
    while (journal.next()) ++steps;
    return steps;
  };
  bytes.pop_back();
  EXPECT_THAT(count_steps(), AllOf(::testing::Gt(5000), ::testing::Lt(10001)));
  bytes[bytes.size() / 4] ^= 1;
  EXPECT_THAT(message_of(count_steps), HasSubstr("damaged"));
}

TEST_F(DynamicRun, AnAnswerOfNanFailsTheRunAndTellsTheOthers) {
  LinearStub broken({matrix({{25.0}})});
  broken.extra = [](const Command& command, Answer& answer) {
    if (command.time > 0.35) answer.force[0] = std::numeric_limits<double>::quiet_NaN();
  };
  node("broken", broken);
  const auto healthy = spring("spring", 25.0);
  const Summary summary = run(R"(analysis = { step = 0.1, duration = 1 }
      point = [{ name = 'top', dofs = 'ux', mass = 2, initial_velocity = 1 }]
      substructure = [{ name = 'a', points = 'top', file = 'broken' },
                      { name = 'b', points = 'top', file = 'spring' }])");
  EXPECT_EQ(summary.status, Status::failed);
  EXPECT_THAT(summary.reason, AllOf(HasSubstr("step 4"), HasSubstr("'a'"), HasSubstr("NaN")));
  EXPECT_EQ(summary.steps, 3);
  EXPECT_EQ(column("time_s").size(), 4);
  EXPECT_EQ(healthy->stops, 1);
}

TEST_F(DynamicRun, ARunThatDivergesFailsWithItsResultsSoFar) {
  spring("spring", 1e8);
  const Summary summary = run(oscillator(displaced, ", stiffness = 1"));
  EXPECT_EQ(summary.status, Status::failed);
  EXPECT_THAT(summary.reason, HasSubstr("diverged: top ux"));
  EXPECT_EQ(column("time_s").size(), summary.steps + 1);
}

TEST_F(DynamicRun, EachMistakeHasItsOwnMessageBeforeAnythingMoves) {
  const auto calls = spring("spring", 50.0);
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {oscillator(", mas = 1"),
       "experiment.toml:2: unknown key 'mas' in point. Did you mean 'mass'?"},
      {oscillator() + "load = { point = 'tip', value = 1 }",
       "unknown point 'tip'. Did you mean 'top'?"},
      {oscillator() + "load = { point = 'top', dof = 'uy', value = 1 }", "a DOF of 'top': ux"},
      {oscillator() + "ground_motion = { record = 'none.AT2' }", "none.AT2 does not exist"},
      {oscillator() + "ground_motion = { synthetic = { seed = 1, pga = 1 }, direction = 'uy' }",
       "no point has mass in that direction"},
      {oscillator() + "damping = { kind = 'modal', ratio = 5, substructures = 'spring' }",
       "For 5%"},
      {oscillator() + "damping = { kind = 'modal', ratio = 0.05 }", "substructures that it covers"},
      {oscillator() + "damping = { kind = 'rayleigh', ratio = 0.05, modes = [1, 2], substructures "
                      "= 'spring' }",
       "names mode 2"},
      {oscillator() + "output = { columns = 'roof*' }", "no column matches 'roof*'"},
      {oscillator("", ", inputs = { voltage = 1 }"), "unknown key 'voltage'"},
      {oscillator("", ", address = 'localhost:1'"), "either a file, or the address"},
      {oscillator("", ", stiffness = [1, 2]"), "1 row(s) of 1 number(s)"},
  };
  for (const auto& [text, expected] : mistakes) EXPECT_THAT(refusal(text), HasSubstr(expected));
  EXPECT_TRUE(calls->trials.empty());
}

}  // namespace
}  // namespace seam::testing
