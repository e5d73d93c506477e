#include "core/drive/drive.hpp"

#include <complex>

#include "core/dynamics/vectors.hpp"
#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "core/signals/multisine.hpp"
#include "core/signals/sampling.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

Description with_voltage() {
  Description description = chain_of(1);
  description.inputs = {{"voltage", "V", 1.0}};
  return description;
}

std::string refusal_of(const DriveRequest& request,
                       const Description& description = with_voltage()) {
  return message_of([&] { plan_drive(request, description); });
}

TEST(Waveforms, StartAndEndAtRestAndHaveTheirOwnDerivatives) {
  constexpr double step = 1e-4;
  Random random(1);
  for (const Waveform& wave : {sine_wave(2.0, 3.0, 2, step), sine_sweep(2.0, {5.0, 1.0}, 2.0, step),
                               band_limited_noise(2.0, {1.0, 5.0}, 2.0, step, random),
                               reversed_cycles(2.0, 2, 1.0, step)}) {
    for (const Vector& part : {wave.value, wave.rate, wave.second_rate}) {
      EXPECT_NEAR(part.front(), 0.0, 1e-9);
      EXPECT_NEAR(part.back(), 0.0, 1e-9);
    }
    // Central differences err by (omega step)^2 / 6 = 2e-6, and more where the jerk jumps.
    EXPECT_NEAR(largest_magnitude(wave.value), 2.0, 1e-5);
    EXPECT_LT(measure_error(derivative(wave.value, step), wave.rate).relative_rmse, 1e-5);
    EXPECT_LT(measure_error(derivative(wave.rate, step), wave.second_rate).relative_rmse, 1e-3);
  }
}

TEST(Waveforms, AMultisineIsTheSumOfItsSines) {
  constexpr int tones = 20;
  constexpr double two_pi = 2.0 * std::numbers::pi;
  // From a knot at every step to one at every 64th.
  for (const double step : {0.015, 0.005, 0.001, 1e-5}) {
    Random random(3);
    const Waveform wave = multisine({0.0, 8.0}, tones, 1000, step, random);
    ASSERT_EQ(wave.size(), 1000);
    Random again(3);
    Waveform error = wave;
    for (int tone = 0; tone < tones; ++tone) {
      const double omega = two_pi * 8.0 * (tone + again.uniform()) / tones;
      const double phase = two_pi * again.uniform();
      for (int i = 0; i < 1000; ++i) {
        error.value[i] -= std::sin(omega * step * i + phase);
        error.rate[i] -= omega * std::cos(omega * step * i + phase);
        error.second_rate[i] += omega * omega * std::sin(omega * step * i + phase);
      }
    }
    // A phase of 750 rad is rounded by 1e-13, and omega is up to 50.
    EXPECT_LT(largest_magnitude(error.value), 2e-12);
    EXPECT_LT(largest_magnitude(error.rate), 2e-12 * 50);
    EXPECT_LT(largest_magnitude(error.second_rate), 2e-12 * 50 * 50);
  }
}

TEST(Waveforms, NoiseStaysInItsBand) {
  Random random(1);
  const Waveform noise = band_limited_noise(1.0, {2.0, 4.0}, 40.0, 0.01, random);
  const auto power_near = [&](double frequency) {
    double power = 0.0;
    for (double f = frequency - 0.3; f < frequency + 0.3; f += 0.025) {
      std::complex<double> sum;
      for (int i = 0; i < std::ssize(noise.value); ++i)
        sum += noise.value[i] * std::polar(1.0, 2.0 * std::numbers::pi * f * 0.01 * i);
      power += std::norm(sum);
    }
    return power;
  };
  // Only the fades at the ends leak power.
  EXPECT_LT(power_near(0.5) + power_near(6.0), 1e-4 * power_near(3.0));
}

TEST(DrivePlan, NeedsTheAmplitudesUnitAndNeverInventsASpecimensMotion) {
  EXPECT_THAT(refusal_of({.sine = "1", .amplitude = "15"}), HasSubstr("with their unit"));
  EXPECT_THAT(refusal_of({}, {.points = {{"top", {Dof::ux}}}}),
              HasSubstr("Say how the node should move"));
}

TEST(DrivePlan, RefusesFlagsThatDoNotFit) {
  EXPECT_THAT(refusal_of({.sine = "1", .noise = "1:2"}), HasSubstr("only one"));
  EXPECT_THAT(refusal_of({.noise = "1:2", .amplitude = "1mm", .cycles = 3}), HasSubstr("--cycles"));
  EXPECT_THAT(refusal_of({.sine = "1", .amplitude = "0.3g"}), HasSubstr("seam run"));
  EXPECT_THAT(refusal_of({.sine = "10", .amplitude = "1mm", .step = 0.05}), HasSubstr("too long"));
  EXPECT_THAT(refusal_of({.sine = "1e-9", .amplitude = "1mm"}), HasSubstr("limit"));
  EXPECT_THAT(refusal_of({.inputs = {"volts=1"}}), HasSubstr("'voltage'"));
  EXPECT_THAT(refusal_of({.inputs = {"voltage=1A"}}), HasSubstr("own unit"));
  EXPECT_THAT(refusal_of({}, chain_of(2)), HasSubstr("p0.ux, p1.ux"));
}

TEST(DrivePlan, GivesLengthsToTranslationsAndAnglesToRotations) {
  const DrivePlan plan =
      plan_drive({.cyclic = true, .amplitude = "5,10mm,2deg", .dofs = {"ux", "top.rz"}},
                 {.points = {{"top", {Dof::ux, Dof::uy, Dof::rz}}}});
  EXPECT_DOUBLE_EQ(largest_magnitude(plan.axes[0].waveform.value), 0.01);
  EXPECT_EQ(plan.axes[1].waveform.size(), 0);
  EXPECT_DOUBLE_EQ(largest_magnitude(plan.axes[2].waveform.value), std::numbers::pi / 90.0);
}

TEST(DrivePlan, SwitchesAnInputAfterEachHold) {
  const Vector voltage =
      plan_drive({.sine = "1", .amplitude = "1mm", .inputs = {"voltage=0,500mV"}, .hold = 0.1},
                 with_voltage())
          .inputs[0];
  EXPECT_THAT((Vector{voltage[99], voltage[100], voltage[199], voltage[200]}),
              ElementsAre(0.0, 0.5, 0.5, 0.0));
}

TEST(DrivePlan, LeadsGentlyToATableThatStartsAwayFromZero) {
  const Scratch scratch;
  const std::string table =
      scratch.write("a.csv", "Time (ms);Stroke (mm);Voltage (V)\n0;10;2\n100;11;2\n200;12;3\n");
  const DrivePlan plan = plan_drive({.table = table, .step = 0.05}, with_voltage());
  const Waveform& wave = plan.axes[0].waveform;
  EXPECT_EQ(wave.value.front(), 0.0);
  EXPECT_NEAR(largest_magnitude(wave.rate), 0.01, 1e-12);  // The table's own speed.
  const auto first_row = std::lround(-plan.start_time / plan.step);
  EXPECT_THAT(
      Vector(wave.value.begin() + first_row, wave.value.end()),
      ElementsAre(0.01, DoubleNear(0.0105, 1e-15), 0.011, DoubleNear(0.0115, 1e-15), 0.012));
  EXPECT_THAT(Vector(plan.inputs[0].end() - 2, plan.inputs[0].end()), ElementsAre(2.0, 3.0));
}

TEST(DrivePlan, ARecordMovesTheGroundAndNotTheInterface) {
  const Scratch scratch;
  const std::string record = scratch.write("a.csv", "time_s,acc_gal\n0,0\n0.01,50\n0.02,-100\n");
  const DrivePlan plan = plan_drive({.record = record, .pga = 4.0},
                                    {.points = {{"base", {Dof::uy}}}, .needs_ground_motion = true});
  ASSERT_EQ(plan.rows(), 5);
  const History history = plan.slice(1, 2);
  EXPECT_THAT(history.ground_acceleration, ElementsAre(0.0, 1.0, 0.0, 0.0, 2.0, 0.0));
  EXPECT_EQ(history.motion, Motion::at_rest(2));
}

struct Specimen : ::testing::Test {
  Specimen() { stub.calls = std::make_shared<LinearStub::Calls>(); }

  void run() {
    const DrivePlan plan =
        plan_drive({.sine = "1", .amplitude = "10mm", .step = 0.01}, stub.describe());
    drive(stub, plan, {.step = plan.step}, scratch / "out.csv");
  }

  const Scratch scratch;
  LinearStub stub{{.stiffness = matrix({{100.0}})},
                  {.points = {{"top", {Dof::ux}}}, .measures_motion = true}};
};

TEST_F(Specimen, TheTableHoldsTheMotionThatWasReached) {
  stub.extra = [](const Command& command, Answer& answer) {
    answer.measured.displacement[0] = 0.9 * command.motion.displacement[0];
  };
  run();
  const Table table = read_table(scratch / "out.csv");
  EXPECT_NEAR(largest_magnitude(table.at("top_ux_displacement_m").values), 0.009, 1e-15);
  EXPECT_NEAR(largest_magnitude(table.at("top_ux_force_N").values), 1.0, 1e-15);
  EXPECT_EQ(stub.calls->commits, 701);
  EXPECT_EQ(stub.calls->stops, 1);
}

TEST_F(Specimen, AFailureStopsItAndKeepsEveryRowBefore) {
  stub.extra = [](const Command& command, Answer& answer) {
    if (command.time > 0.995) answer.force[0] = NAN;
  };
  EXPECT_THAT(message_of([&] { run(); }, ErrorKind::numerical),
              AllOf(HasSubstr("top_ux_force_N"), HasSubstr("after 100 of")));
  EXPECT_EQ(read_table(scratch / "out.csv").rows(), 100);
  EXPECT_EQ(stub.calls->trials.size(), 101);
  EXPECT_EQ(stub.calls->stops, 1);
}

TEST_F(Specimen, DoesNotMoveIfTheTableExists) {
  scratch.write("out.csv", "precious");
  EXPECT_THAT(message_of([&] { run(); }), HasSubstr("exists"));
  EXPECT_TRUE(stub.calls->trials.empty());
  EXPECT_EQ(read_text(scratch / "out.csv"), "precious");
}

}  // namespace
}  // namespace seam::testing
