#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/child_process.hpp"
#include "core/files/table.hpp"
#include "proto/journal_reader.hpp"
#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

/// A run that would take hours, against a node that the test can harm.
class Fault : public ::testing::Test {
 protected:
  Fault()
      : spring(scratch.write("spring.toml", "kind = 'spring'\nstiffness = 100")),
        node({.command = {seam_program(), "serve", spring, "--listen", "127.0.0.1:0", "--quiet"}}),
        experiment(scratch.write("experiment.toml", R"(analysis = { step = 0.001, duration = 1e6 }
            point = [{ name = 'top', dofs = 'ux', mass = 2, initial_velocity = 1 }]
            substructure = [{ name = 'near', points = 'top', file = 'spring.toml' },
                            { name = 'far', points = 'top', deadline = 3, address = ')" +
                                                        node.read_line(60).value() + "' }]")) {}

  /// Lets the run get going, does `harm`, and returns its exit status.
  template <typename Harm>
  int run_until(Harm harm) {
    ChildProcess run(
        {{seam_program(), "run", experiment, "--out", out}, {}, scratch / "log", scratch / "log"});
    std::error_code absent;
    while (!run.wait(0.02) && (fs::file_size(out / "response.csv", absent) < 5000 || absent))
      continue;
    harm(run);
    return run.wait(60).value_or(-1);
  }

  /// Returns the reason.
  std::string expect_whole_results(const std::string& status) const {
    const auto summary = nlohmann::json::parse(read_text(out / "summary.json"));
    EXPECT_EQ(summary["status"], status);
    EXPECT_EQ(read_table(out / "response.csv").rows(), summary["steps"].get<std::size_t>() + 1);
    JournalReader journal(out);
    std::int64_t last = 0;
    while (const JournalStep* step = journal.next()) last = step->step;
    EXPECT_EQ(last, summary["steps"]);
    EXPECT_THAT(read_text(scratch / "log"), HasSubstr(summary["reason"]));
    return summary["reason"];
  }

  Scratch scratch;
  std::string spring;
  ChildProcess node;
  std::string experiment;
  fs::path out = scratch / "out";
};

TEST_F(Fault, ANodeThatDiesIsNamedWithTheStep) {
  EXPECT_EQ(run_until([&](ChildProcess&) { node.signal(SIGKILL); }), 1);
  EXPECT_THAT(expect_whole_results("failed"), AllOf(HasSubstr("'far'"), HasSubstr("At step ")));
}

TEST_F(Fault, ANodeThatFreezesMissesItsDeadline) {
  EXPECT_EQ(run_until([&](ChildProcess&) { node.signal(SIGSTOP); }), 1);
  EXPECT_THAT(expect_whole_results("failed"), AllOf(HasSubstr("'far'"), HasSubstr("3 s")));
}

TEST_F(Fault, CtrlCStopsTheRunInOrder) {
  EXPECT_EQ(run_until([](ChildProcess& run) { run.signal(SIGINT); }), 1);
  expect_whole_results("stopped");
}

TEST_F(Fault, AFullDiskLeavesWholeRowsAndASummary) {
  const Outcome outcome =
      run_program({"prlimit", "--fsize=1000000", seam_program(), "run", experiment, "--out", out});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Cannot write"));
  EXPECT_EQ(nlohmann::json::parse(read_text(out / "summary.json"))["status"], "failed");
  EXPECT_TRUE(read_text(out / "response.csv").ends_with("\n"));
  EXPECT_GT(read_table(out / "response.csv").rows(), 100);
}

TEST_F(Fault, AnExistingRunIsNeverOverwritten) {
  scratch.write("out/response.csv", "precious");
  const Outcome outcome = run_seam({"run", experiment, "--out", out});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("--out"));
  EXPECT_EQ(read_text(out / "response.csv"), "precious");
}

TEST_F(Fault, BadOptionsAreBadInputAndLeaveNoFolder) {
  const std::vector<std::vector<std::string>> mistakes = {
      {"--integrater", "hht", "Did you mean '--integrator'"},
      {"--integrator", "euler", "one of alpha-os"},
      {"--step", "-1", "above 0"},
      {"--step", "nan", "finite"},
      {"--node", "fat=spring.toml", "Did you mean 'far'"},
      {"--record", "nowhere.AT2", "nowhere.AT2"},
      {"--pga", "3", "no ground motion"},
  };
  for (const auto& mistake : mistakes) {
    const Outcome outcome = run_seam({"run", experiment, "--out", out, mistake[0], mistake[1]});
    EXPECT_EQ(outcome.status, 2) << mistake[0];
    EXPECT_THAT(outcome.errors, HasSubstr(mistake[2]));
    EXPECT_FALSE(fs::exists(out));
  }
}

}  // namespace
}  // namespace seam::testing
