#include <fstream>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "core/child_process.hpp"
#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

std::string example(const std::string& name) { return source_folder() / "examples" / name; }

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

/// A seam that goes on running, and takes typed lines.
class Terminal {
 public:
  Terminal(const Scratch& scratch, const std::string& name, Words arguments)
      : log_(scratch / (name + ".log")) {
    const std::string keyboard = scratch / (name + ".keys");
    mkfifo(keyboard.c_str(), 0600);
    arguments.insert(arguments.begin(),
                     {"sh", "-c", R"(exec "$@" <"$0")", keyboard, seam_program()});
    process.emplace(ChildProcess::Options{arguments, scratch.path(), {}, log_});
    keys_.open(keyboard);
  }

  std::string address() { return process->read_line(60).value(); }
  void type(const std::string& line) { keys_ << line << std::endl; }
  /// Waits until it logs `text`, after all that was awaited before.
  void await(const std::string& text) {
    for (int i = 0; i < 6000 && !::testing::Test::HasFailure() &&
                    read_text(log_).find(text, seen_) == std::string::npos;
         ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    ASSERT_THAT(read_text(log_).substr(seen_), HasSubstr(text));
    seen_ = read_text(log_).find(text, seen_) + text.size();
  }

  std::optional<ChildProcess> process;

 private:
  std::string log_;
  std::ofstream keys_;
  std::size_t seen_ = 0;
};

class Laboratory : public ::testing::Test {
 protected:
  Outcome run(const std::string& experiment, const std::string& out, Words options = {}) const {
    options.insert(options.begin(), {"run", experiment, "--embedded", "--out", out});
    return run_seam(options, scratch.path());
  }
  nlohmann::json summary(const std::string& out) const {
    return nlohmann::json::parse(read_text(scratch.path() / out / "summary.json"));
  }
  std::vector<double> column(const std::string& out,
                             const std::string& name = "left_ux_displacement_m") const {
    return read_table(scratch.path() / out / "response.csv").at(name).values;
  }
  double error(const std::string& out, const std::string& reference) const {
    return measure_error(column(out), column(reference)).relative_rmse;
  }

  /// --node's value for the example's rig, with a change.
  std::string rig_with(const std::string& old_text, const std::string& new_text) const {
    const std::string text = replaced(read_text(example("rig/rig.toml")), "../", example(""));
    return "left_column=" + scratch.write("rig.toml", replaced(text, old_text, new_text));
  }

  /// The left column on a slow rig, in mm and kN, with a miswired transducer and an axial load.
  std::string slow_rig(const std::string& controller, const std::string& more = "") const {
    return scratch.write(
        "slow.toml",
        "kind = 'laboratory'\nunits = { length = 'mm', force = 'kN' }\n"
        "controller = { rate = 500, " +
            controller +
            " }\nsetup = { kind = 'one-actuator' }\n"
            "specimen = { model = '" +
            example("two-column/left_column.toml") +
            "' }\n"
            "actuator = [{ name = 'ram', stroke = 200, force = 20, speed = 200, "
            "displacement_factor = -2" +
            more +
            " },\n"
            "            { name = 'axial', stroke = 50, force = 90, load = -40, speed = 900 }]\n"
            "simulation = { position = 7, bandwidth = 100, arm = true }");
  }

  const std::string two_column = example("two-column");
  const Scratch scratch;
};

class LaboratoryExample : public ::testing::TestWithParam<std::string> {};

TEST_P(LaboratoryExample, RunsAsItsReadmeSays) {
  const Scratch scratch;
  const Outcome outcome = run_readme(GetParam(), scratch);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("Results: runs/" + GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Examples, LaboratoryExample,
                         ::testing::Values("rig", "bridge", "semi-active"));

TEST_F(Laboratory, AdaptiveCompensationTracksWithinThreePerThousand) {
  SEAM_REQUIRE_DATA();
  const auto run_with = [&](const std::string& experiment, const std::string& out, Words options) {
    options.insert(options.end(),
                   {"--record", data_folder() / "records/two_column/elcentro_NS_full.dat",
                    "--record-units", "g"});
    return run(experiment, out, options);
  };
  run_with(two_column, "ideal", {});
  for (const std::string delay : {"0.012", "0.0223"}) {  // 30% either side of 17.1 ms.
    ASSERT_EQ(run_with(example("rig"), delay, {"--node", rig_with("0.012", delay)}).status, 0);
    EXPECT_LT(error(delay, "ideal"), 0.003);
    EXPECT_LT(summary(delay)["figures"]["left_column.specimen_ux_tracking_error"], 0.003);
  }
  ASSERT_EQ(
      run_with(example("rig"), "drift", {"--node", rig_with("0.006", "[0.006, 0.0146]")}).status,
      0);
  EXPECT_LT(error("drift", "ideal"), 0.01);
}

TEST_F(Laboratory, AnUncompensatedDelayIsMeasuredAndTripsTheEnergyIndicator) {
  const Outcome outcome =
      run(example("rig"), "out", {"--node", rig_with("delay = 0.012", "compensation = 'none'")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("energy error indicator"), HasSubstr("lag")));
  // Dead time, 2 zeta / omega, and half a tick.
  EXPECT_NEAR(summary("out")["figures"]["left_column.specimen_ux_delay_s"], 0.0176, 0.001);
}

TEST_F(Laboratory, AlphaOsMakesUpForASlowRigThatFallsShort) {
  const Words elastic = {"--scale", "0.1", "--duration", "5"};
  run(two_column, "ideal", elastic);
  Words options = elastic;
  const std::string text =
      replaced(read_text(slow_rig("protocol = 'simulated'", ", tolerance = 50")), "bandwidth = 100",
               "bandwidth = 2");
  options.insert(options.end(), {"--node", "left_column=" + scratch.write("sluggish.toml", text)});
  ASSERT_EQ(run(two_column, "out", options).status, 0);
  EXPECT_GT(summary("out")["figures"]["left_column.specimen_ux_tracking_error"], 0.1);
  EXPECT_LT(error("out", "ideal"), 1e-9);
}

class Protocol : public Laboratory, public ::testing::WithParamInterface<std::string> {};

TEST_P(Protocol, CarriesATestToTheControllerSimulator) {
  const std::string protocol = "timeout = 60, protocol = '" + GetParam() + "', address = '";
  Terminal simulator(scratch, "simulator", {"simulate", slow_rig(protocol + "127.0.0.1:0'")});
  Terminal node(
      scratch, "node",
      {"serve", slow_rig(protocol + simulator.address() + "'"), "--listen", "127.0.0.1:0"});
  node.type("arm");
  const Words options = {
      "--record",   scratch.write("pulse.csv", "time_s,acceleration_m_s2\n0,0.3\n1,0.3\n2,0.3"),
      "--step",     "0.02",
      "--duration", "0.5"};
  run(two_column, "ideal", options);
  Words remote = options;
  remote.insert(remote.end(), {"--node", "left_column=" + node.address()});
  const Outcome outcome = run(two_column, "out", remote);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_LT(error("out", "ideal"), 1e-6);  // The column stays elastic.
  EXPECT_NEAR(column("out", "left_column_axial_load_N").back(), -40e3, 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Adapters, Protocol, ::testing::Values("labview", "generic-tcp", "udp"));

TEST_F(Laboratory, ATripPausesTheRunUntilTheOperatorActs) {
  const std::string file = scratch.write(
      "manned.toml", replaced(read_text(slow_rig("protocol = 'simulated'", ", increment = 0.5")),
                              "arm = true", "arm = false"));
  Terminal node(scratch, "node", {"serve", file, "--listen", "127.0.0.1:0"});
  Terminal coordinator(
      scratch, "run",
      {"run", two_column, "--node", "left_column=" + node.address(), "--out", "out"});
  coordinator.await("waits for its operator to arm");
  node.type("arm");
  coordinator.await("increment of 'ram'");
  node.type("limit ram increment 0.001");
  node.type("release");
  coordinator.await("past its limit of 0.001 m");
  node.type("end");
  EXPECT_EQ(coordinator.process->wait(60), 1);
  EXPECT_THAT(summary("out")["reason"].get<std::string>(), HasSubstr("operator has ended"));
  node.type("zero");
  node.await("It has arrived");
  node.await("ram is at 0.007 m");
}

TEST_F(Laboratory, ARunPausesStepsAndResumesFromTheTerminal) {
  Terminal coordinator(scratch, "run",
                       {"run", two_column, "--embedded", "--paused", "--out", "out"});
  coordinator.await("Paused before step 0");
  coordinator.type("step\ns");
  coordinator.await("Paused before step 2");
  coordinator.type("resume");
  EXPECT_EQ(coordinator.process->wait(60), 0);
}

TEST_F(Laboratory, ARehearsalNamesTheLimitThatTheTestWouldPassAndMovesNothing) {
  // Nothing listens at this address, and nobody arms the rig.
  const std::string rig = slow_rig("protocol = 'labview', address = '127.0.0.1:9'");
  run(two_column, "ideal", {"--scale", "6", "--duration", "8"});
  const Outcome outcome =
      run(two_column, "out",
          {"--scale", "6", "--duration", "8", "--rehearse", "--node", "left_column=" + rig});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("The stroke of 'ram' reaches"));
  const double peak = summary("ideal")["peaks"]["left_ux_displacement_m"]["value"];
  EXPECT_NEAR(summary("out")["figures"]["left_column.ram_stroke_needed_m"], 0.007 + peak, 1e-3);
}

/// A record of `count` pulses of 4 s, each of which leaves the column displaced.
std::string pulses(int count) {
  std::string text = "time_s,acceleration_m_s2\n0,0\n";
  for (int second = 1; second <= 4 * count; ++second)
    text += std::to_string(second) + (second % 4 == 1 ? ",3\n" : ",0\n");
  return text;
}

TEST_F(Laboratory, EarthquakesOneAfterAnotherEqualOneLongRecord) {
  const std::string pulse = scratch.write("pulse.csv", pulses(1));
  const Words shake = {"--record", pulse, "--duration", "4", "--integrator", "newmark"};
  const auto after = [&](const std::string& earlier) {
    Words options = shake;
    options.insert(options.end(), {"--after", earlier});
    return options;
  };
  run(two_column, "whole",
      {"--record", scratch.write("three.csv", pulses(3)), "--duration", "12", "--integrator",
       "newmark"});
  run(two_column, "first", shake);
  run(two_column, "second", after("first"));
  fs::remove_all(scratch / "first");
  ASSERT_EQ(run(two_column, "third", after("second")).status, 0);
  const std::vector<double> whole = column("whole");
  EXPECT_LT(measure_error(column("third"), std::span(whole).last(801)).relative_rmse, 1e-8);
}

TEST_F(Laboratory, ASecondEarthquakeMeetsTheDamagedSpecimenOrItsModel) {
  Terminal node(scratch, "node",
                {"serve", slow_rig("protocol = 'simulated'"), "--listen", "127.0.0.1:0"});
  const std::string rig = "left_column=" + node.address();
  const auto shake = [&](const std::string& out, Words options) {
    options.insert(options.end(),
                   {"--record", scratch.write("pulse.csv", pulses(1)), "--duration", "4"});
    const Outcome outcome = run(two_column, out, options);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
  };
  shake("ideal1", {});
  shake("ideal2", {"--after", "ideal1"});
  shake("first", {"--node", rig});
  shake("specimen", {"--node", rig, "--after", "first"});
  shake("model", {"--after", "first"});
  EXPECT_GT(error("ideal1", "ideal2"), 0.05);
  EXPECT_LT(error("specimen", "ideal2"), 1e-3);  // A specimen is not moved to the corrected motion.
  EXPECT_LT(error("model", "ideal2"), 1e-3);
  EXPECT_EQ(summary("specimen")["warnings"].size(), 0);
  EXPECT_THAT(run(two_column, "untouched", {"--node", rig, "--after", "ideal1"}).errors,
              HasSubstr("has not been through it"));
}

TEST_F(Laboratory, TheClippedOptimalControllerSwitchesByItsLaw) {
  run(example("semi-active"), "out", {"--duration", "3"});
  const Table table = read_table(scratch / "out/response.csv");
  const auto& force = table.at("damper_force_N").values;
  const auto& wanted = table.at("controller_wanted_force_N").values;
  const auto& voltage = table.at("damper_voltage_input_V").values;
  for (std::size_t step = 2; step < table.rows(); ++step) {
    const bool falls_short = wanted[step - 1] / force[step - 2] > 1.0;
    ASSERT_EQ(voltage[step], falls_short ? 2.25 : 0.0) << step;
  }
  EXPECT_GT(std::ranges::count(voltage, 2.25), 100);
}

TEST_F(Laboratory, APacedRunTakesItsOwnDurationAtLeast) {
  const std::string text = replaced(read_text(example("rig/experiment.toml")),
                                    "step =", "real_time = true\nmax_missed = 1\nstep =");
  const Outcome outcome =
      run(scratch.write("paced.toml", text), "out",
          {"--duration", "0.3", "--node", "left_column=" + example("two-column/left_column.toml"),
           "--node", "frame=" + example("two-column/frame.toml")});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_GT(summary("out")["seconds_per_step"], 0.005 * 59 / 60);
}

}  // namespace
}  // namespace seam::testing
