#include <algorithm>
#include <csignal>
#include <numbers>

#include <nlohmann/json.hpp>

#include "core/child_process.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/files/table.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/transport/relay.hpp"

namespace seam::testing {
namespace {

std::string damper() { return source_folder() / "examples/mr-frame/damper.toml"; }

TEST(Drive, AHistoryPastARigsStrokeIsRefusedBeforeAnythingMoves) {
  const Scratch scratch;
  const auto drive = [&](const std::string& amplitudes) {
    return run_seam({"drive", source_folder() / "examples/rig/rig.toml", "--sine", "0.5",
                     "--cycles", "1", "--amplitude", amplitudes, "--out", "a.csv"},
                    scratch.path());
  };
  const Outcome refused = drive("10,160mm");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("past its limit of"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  EXPECT_EQ(drive("10,140mm").status, 0);
}

TEST(Drive, ARigWithNoModelIsCheckedAgainstItsLimitsToo) {
  const Scratch scratch;
  const Port closed;  // The controller is never dialled.
  const std::string controller =
      "controller = { protocol = 'labview', address = '" + closed.address() + "' }";
  const std::string rig = scratch.write("rig.toml", controller + R"(
      kind = "laboratory"
      setup = { kind = "one-actuator" }
      actuator = [{ name = "ram", stroke = [-0.02, 0.05], force = 1e3, increment = 0.002 }]
      input = [{ name = "voltage", unit = "V", range = [0, 2] }])");
  const auto check = [&](const char* amplitude, const char* step, const char* input) {
    return run_seam({"drive", rig, "--cyclic", "--amplitude", amplitude, "--step", step, "--input",
                     input, "--dry-run"},
                    scratch.path());
  };
  const Outcome within = check("19mm", "0.05", "voltage=2");
  EXPECT_EQ(within.status, 0) << within.errors;
  for (const auto& [outcome, cause] :
       {std::pair(check("5,21mm", "0.05", "voltage=2"), "stroke of 'ram' reaches -0.021"),
        std::pair(check("19mm", "0.1", "voltage=2"), "increment of 'ram'"),
        std::pair(check("19mm", "0.05", "voltage=1,3"), "voltage")}) {
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, ::testing::AllOf(HasSubstr("nothing has moved"), HasSubstr(cause)));
  }
}

TEST(Drive, TheDampersSteadyLoopHasItsReferenceForces) {
  const Scratch scratch;
  const Outcome outcome =
      run_seam({"drive", damper(), "--sine", "2.5", "--amplitude", "15mm", "--step", "0.0002",
                "--input", "voltage=1.5", "--out", scratch / "a.csv"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const std::vector<double> force = read_table(scratch / "a.csv").at("end_ux_force_N").values;
  const auto [least, most] = std::minmax_element(force.begin() + 10'000, force.begin() + 12'000);
  // Spencer's equations, solved independently. The start differs, and leaves a trace of 0.1%.
  EXPECT_NEAR(*least, -1340.04, 2.0);
  EXPECT_NEAR(*most, 1196.19, 2.0);
}

TEST(Drive, ShakingATunedMassFollowsItsTransmissibility) {
  const Scratch scratch;
  const std::string node = scratch.write(
      "node.toml", "kind = 'tuned-mass'\nmass = 10\nstiffness = 1000\ndamping_ratio = 0.3");
  const Outcome outcome = run_seam({"drive", node, "--sine", "1", "--cycles", "8", "--amplitude",
                                    "2m/s2", "--out", scratch / "a.csv"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Table table = read_table(scratch / "a.csv");
  EXPECT_NEAR(largest_magnitude(table.at("end_ux_base_acceleration_m_s2").values), 2.0, 1e-12);
  const double ratio = 2.0 * std::numbers::pi / 10.0;
  const double expected =
      10.0 * 2.0 * std::hypot(1.0, 0.6 * ratio) / std::hypot(1.0 - ratio * ratio, 0.6 * ratio);
  // 200 samples a cycle miss a peak by up to 1.2e-4.
  EXPECT_NEAR(
      largest_magnitude(std::span(table.at("end_ux_force").values).subspan(1400, 200)) / expected,
      1.0, 5e-4);
}

TEST(Drive, ARemoteNodeAndAReplayedTableGiveTheSameBits) {
  const Scratch scratch;
  ChildProcess server({.command = {seam_program(), "serve", damper(), "--listen", "127.0.0.1:0"},
                       .errors = scratch / "log"});
  const std::string line = server.read_line(60.0).value();
  const std::string address = line.substr(line.find("127.0.0.1:"));
  const auto drive_noise = [&](const std::string& node, const std::string& out) {
    return run_seam({"drive", node, "--noise", "0.5:8", "--amplitude", "3,9mm", "--duration", "2",
                     "--input", "voltage=0:2", "--out", out},
                    scratch.path());
  };
  ASSERT_EQ(drive_noise(damper(), "local.csv").status, 0);
  ASSERT_EQ(drive_noise(address, "remote.csv").status, 0);
  ASSERT_EQ(
      run_seam({"drive", damper(), "--table", "local.csv", "--out", "again.csv"}, scratch.path())
          .status,
      0);
  EXPECT_TRUE(read_text(scratch / "local.csv") == read_text(scratch / "remote.csv"));
  EXPECT_TRUE(read_text(scratch / "local.csv") == read_text(scratch / "again.csv"));
}

TEST(Drive, CtrlCLeavesAWholeTable) {
  const Scratch scratch;
  const std::string table = scratch / "a.csv";
  ChildProcess program({.command = {seam_program(), "drive", damper(), "--sine", "5", "--cycles",
                                    "10000", "--amplitude", "20mm", "--out", table},
                        .errors = scratch / "log"});
  while (!std::filesystem::exists(table) || std::filesystem::file_size(table) < 1000) {
    ASSERT_FALSE(program.wait(0.002)) << read_text(scratch / "log");
  }
  program.signal(SIGINT);
  EXPECT_EQ(program.wait(60.0), 1);
  EXPECT_THAT(read_text(scratch / "log"),
              HasSubstr("after " + std::to_string(read_table(table).rows()) + " of"));
}

TEST(Inspect, TellsARecordFromATableAndARun) {
  const Scratch scratch;
  const auto facts_of = [](const std::string& file) {
    return nlohmann::json::parse(run_seam({"inspect", file, "--json"}).output);
  };
  const auto record = facts_of(scratch.write("a.csv", "time_s,acc_gal\n0,1\n0.02,-250\n0.04,3\n"));
  EXPECT_EQ(record["points"], 3);
  EXPECT_EQ(record["step_s"], 0.02);
  EXPECT_EQ(record["pga_m_s2"], 2.5);
  const auto table =
      facts_of(scratch.write("b.csv", "time_s,D\xE9placement_mm,force_kN\n0,1,2\n0.5,2,-4\n"));
  EXPECT_EQ(table["rows"], 2);
  EXPECT_EQ(table["columns"][2]["min"], -4000.0);
  scratch.write("summary.json", R"({"status": "completed", "steps": 7})");
  EXPECT_EQ(facts_of(scratch.path())["steps"], 7);
}

TEST(Inspect, AsksForWhatABareRecordLacks) {
  const Outcome outcome = run_seam({"inspect", Scratch().write("a.txt", "0 1\n0.02 -2\n")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("--record-units"));
}

}  // namespace
}  // namespace seam::testing
