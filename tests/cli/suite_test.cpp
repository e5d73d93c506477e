#include <csignal>
#include <fstream>
#include <map>
#include <numbers>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/child_process.hpp"
#include "core/files/cells.hpp"
#include "tests/support/opensees.hpp"
#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;
using Row = std::map<std::string, std::string>;

std::string example(const std::string& name) { return source_folder() / "examples" / name; }

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

double number(const Row& row, const std::string& column) { return std::stod(row.at(column)); }

/// An oscillator of 1 s with 5% damping, and records of decaying sines in records/.
class Suite : public ::testing::Test {
 protected:
  Suite() {
    fs::create_directory(scratch / "records");
    for (const int cycles : {1, 2, 3}) write_record(fmt::format("records/r{}.csv", cycles), cycles);
    scratch.write("spring.toml", fmt::format("kind = 'spring'\nstiffness = {}", stiffness));
    write_experiment("");
  }

  void write_record(const std::string& name, double frequency) const {
    std::string text = "time_s,acceleration_m_s2\n";
    for (int i = 0; i <= 500; ++i) {
      text +=
          fmt::format("{},{}\n", i / 100.0, std::exp(-i / 100.0) * std::sin(0.06 * frequency * i));
    }
    scratch.write(name, text);
  }

  void write_experiment(const std::string& more) const {
    scratch.write("experiment.toml", more + R"(
        analysis = { step = 0.002 }
        point = [{ name = 'top', dofs = 'ux', mass = 1 }]
        damping = [{ kind = 'rayleigh', mass_factor = 0.6283185307 }]
        substructure = [{ name = 'spring', points = 'top', file = 'spring.toml', deadline = 3 }])");
  }

  Outcome suite(const Words& words, const std::string& out = "out") const {
    return run_seam(Words{"suite"} + words + Words{"--out", out}, scratch.path());
  }
  void expect_success(const Words& words, const std::string& out = "out") const {
    const Outcome outcome = suite(words, out);
    EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  }
  void expect_refusal(const Words& words, const std::string& message) const {
    const bool existed = fs::exists(scratch / "out");
    const Outcome outcome = suite(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
    EXPECT_EQ(fs::exists(scratch / "out"), existed);
  }

  std::vector<Row> rows(const std::string& table = "out/peaks.csv") const {
    std::ifstream file(scratch / table);
    std::string header;
    std::getline(file, header);
    std::vector<std::string_view> names;
    std::vector<std::string_view> cells;
    split_cells(header, ',', names);
    std::vector<Row> all;
    for (std::string line; std::getline(file, line);) {
      split_cells(line, ',', cells);
      Row& row = all.emplace_back();
      for (std::size_t i = 0; i < names.size(); ++i)
        row[std::string(names[i])] = i < cells.size() ? cells[i] : "";
    }
    return all;
  }
  Words column(const std::string& name, const std::string& table = "out/peaks.csv") const {
    Words cells;
    for (const Row& row : rows(table)) cells.push_back(row.at(name));
    return cells;
  }

  /// Every peak of `seam COMMAND`, to the last bit.
  void expect_peaks_of(const Words& command, const Row& row) {
    const std::string out = fmt::format("single{}", ++singles_);
    ASSERT_EQ(run_seam(command + Words{"--out", out}, scratch.path()).status, 0);
    const auto summary = nlohmann::json::parse(read_text(scratch / (out + "/summary.json")));
    EXPECT_EQ(number(row, "steps"), summary["steps"]);
    for (const auto& peak : summary["peaks"].items())
      EXPECT_EQ(number(row, peak.key()), std::abs(peak.value()["value"].get<double>()))
          << peak.key();
  }

  std::size_t runs_done() const {
    std::size_t lines = 0;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(scratch / "out/suite-state", absent)) {
      if (file.extension() == ".jsonl") lines += std::ranges::count(read_text(file), '\n');
    }
    return lines;
  }

  /// Starts a suite, and returns once it has done a run.
  std::unique_ptr<ChildProcess> start(const Words& words) const {
    auto process = std::make_unique<ChildProcess>(
        ChildProcess::Options{Words{seam_program(), "suite"} + words + Words{"--out", "out"},
                              scratch.path(), scratch / "log", scratch / "log"});
    while (runs_done() == 0 && !process->wait(0.002)) continue;
    return process;
  }

  static constexpr double stiffness = 4 * std::numbers::pi * std::numbers::pi;
  const Words plain = {"experiment.toml", "--record", "records", "--scale", "1,2"};
  Scratch scratch;

 private:
  int singles_ = 0;
};

TEST_F(Suite, APeakIsThatOfSeamRunOnTheSameRecordAndLevel) {
  const std::string building = example("nine-storey-tmd");
  const Words shared = {"--duration", "2", "--step", "0.004", "--integrator", "kr-alpha"};
  expect_success(Words{building, "--record", "records", "--pga", "3,30"} + shared);
  ASSERT_EQ(rows().size(), 6);
  expect_peaks_of(Words{"run", building, "--record", "records/r2.csv", "--pga", "30"} + shared,
                  rows()[3]);
  EXPECT_FALSE(fs::exists(scratch / "out/runs"));
}

TEST_F(Suite, RecordsAndLevelsMayBeTypedInAnyWay) {
  expect_success(plain);
  EXPECT_THAT(column("record"),
              ElementsAre("r1.csv", "r1.csv", "r2.csv", "r2.csv", "r3.csv", "r3.csv"));
  int count = 0;
  for (const Words& words :
       std::vector<Words>{{".", "--record", "records/r1.csv", "records/r2.csv", "records/r3.csv",
                           "--scale", "1", "2"},
                          {".", "--record", "records/r1.csv,records/r2.csv", "--record",
                           "records/r3.csv", "--scale=2", "--scale=1", "--embedded"},
                          {"--record", "records/r*.csv", "--scale", "1:2", ".", "--jobs", "1"}}) {
    const std::string out = std::to_string(++count);
    expect_success(words, out);
    EXPECT_EQ(rows(out + "/peaks.csv"), rows());
  }
}

// The structure is the spectrum's own oscillator, so it moves Sa / omega^2. The step's error in
// the peak is under 1e-3.
TEST_F(Suite, ScalingBySpectralAccelerationTakesTheFirstPeriod) {
  expect_success({".", "--record", "records", "--sa", "0.5g"});
  for (const Row& row : rows())
    EXPECT_NEAR(number(row, "max_drift_m") * stiffness / 4.903325, 1, 1e-3);
  EXPECT_THAT(read_text(scratch / "out/suite.json"), HasSubstr("Sa(1 s, 5%)"));
}

TEST_F(Suite, AUnitAtTheEndOfAListHoldsForAllOfIt) {
  expect_success({".", "--record", "records", "--pga", "0.1,0.2", "0.4g"});
  for (const Row& row : rows()) EXPECT_GT(number(row, "pga_m_s2"), 0.98);
}

TEST_F(Suite, DriftsAndAbsoluteAccelerationsFollowFromTheKeptHistory) {
  expect_success({example("nine-storey-tmd/ida.toml"), "--seeds", "4", "--scale", "1", "--duration",
                  "3", "--step", "0.01", "--histories"});
  double drift = 0.0;
  double acceleration = 0.0;
  const Row peaks = rows().at(0);
  for (const Row& step : rows("out/" + peaks.at("history") + "/response.csv")) {
    drift = std::max(drift, std::abs(number(step, "floor3_ux_displacement_m") -
                                     number(step, "floor2_ux_displacement_m")));
    acceleration = std::max(acceleration, std::abs(number(step, "roof_ux_acceleration_m_s2") +
                                                   number(step, "ground_motion_ux_m_s2")));
  }
  EXPECT_EQ(number(peaks, "floor3_ux_drift_ratio"), drift / 3.96);
  EXPECT_EQ(number(peaks, "roof_ux_absolute_acceleration_m_s2"), acceleration);
  EXPECT_GE(number(peaks, "max_drift_m"), drift);
}

TEST_F(Suite, AnIteratedPeakIsThatOfSeamIterate) {
  const Words words = {example("two-column"), "--record", "records/r1.csv", "--scale", "3",
                       "--duration",          "2"};
  expect_success(words + Words{"--iterate"});
  expect_peaks_of(Words{"iterate"} + words, rows().at(0));
  EXPECT_GT(number(rows().at(0), "max_absolute_acceleration_m_s2"), 0.0);
  EXPECT_EQ(
      suite(words + Words{"--iterate", "--max-runs", "1", "--accelerator", "none"}, "cut").status,
      1);
  EXPECT_THAT(column("status", "cut/peaks.csv"), ElementsAre("failed"));
}

TEST_F(Suite, ComponentsGoTogetherAndAreScaledAlike) {
  scratch.write("spring.toml",
                "kind = 'structure'\ndofs = ['ux', 'uy']\ninterface = ['top']\n"
                "spring = [{ between = ['ground', 'top'], dof = 'ux', stiffness = 40 },"
                "{ between = ['ground', 'top'], dof = 'uy', stiffness = 90 }]");
  scratch.write("experiment.toml", R"(analysis = { step = 0.005 }
      point = [{ name = 'top', dofs = ['ux', 'uy'], mass = 1 }]
      ground_motion = [{ direction = 'ux', record = 'absent' }, { direction = 'uy', record = 'absent' }]
      substructure = [{ name = 'spring', points = 'top', file = 'spring.toml' }])");
  expect_refusal({".", "--record", "records"}, "taken 2 at a time, but there are 3 files");
  for (const char* name : {"A-UP", "A000", "A090", "B-UP", "B000", "B090"}) write_record(name, 1);
  expect_refusal({".", "--record", "[AB]*"}, "by its name belongs with");
  scratch.write("suite.toml",
                "experiment = '.'\npga = 2\nrecords = [['records/r3.csv', 'records/r1.csv']]");
  expect_success({"suite.toml"});
  expect_peaks_of(
      {"run", ".", "--record", "records/r3.csv", "--record", "records/r1.csv", "--pga", "2"},
      rows().at(0));
}

TEST_F(Suite, ADivergedRunIsACollapseAndStopsNoOther) {
  expect_success({".", "--record", "records", "--scale", "1,3000"});
  EXPECT_THAT(column("status"), ElementsAre("completed", "diverged", "completed", "completed",
                                            "completed", "completed"));
  EXPECT_EQ(rows()[1].at("max_drift_m"), "");
  const std::vector<Row> statistics = rows("out/statistics.csv");
  EXPECT_EQ(statistics[1].at("max_drift_m"), rows()[2].at("max_drift_m"));
  EXPECT_EQ(statistics[4].at("max_drift_m"), rows()[3].at("max_drift_m"));
  EXPECT_EQ(statistics[5].at("max_drift_m"), "inf");
  EXPECT_EQ(statistics[5].at("diverged"), "1");
}

TEST_F(Suite, BadInputIsRefusedBeforeAnyRun) {
  expect_refusal({example("rig")}, "is hardware");
  expect_refusal(plain + Words{"--scale", "0,5"}, "write 0.5 with a point");
  expect_refusal(plain + Words{"--pga", "1"}, "only one of");
  expect_refusal(plain + Words{"--record", "records/r1.csv"}, "r1.csv is given twice");
  expect_refusal(plain + Words{"--seeds", "1:3"}, "synthetic");
  expect_refusal(plain + Words{"--step", "1", "--integrator", "explicit-newmark"},
                 "stability limit");
  scratch.write("bad.csv", "nonsense");
  expect_refusal({".", "--record", "bad.csv"}, "No ground motion can be used");
}

TEST_F(Suite, ARecordThatCannotBeReadFailsOnlyItsOwnRunsAndMayBeMended) {
  const Words words = {".", "--record", "records", "--sa", "2"};
  scratch.write("records/r1.csv", "nonsense");
  const Outcome outcome = suite(words);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("1 of the 3 ground motions cannot be used"));
  EXPECT_THAT(column("status"), ElementsAre("failed", "completed", "completed"));
  EXPECT_THAT(rows()[0].at("remarks"), HasSubstr("r1.csv"));
  EXPECT_EQ(rows()[0].at("scale"), "");

  write_record("records/r1.csv", 1);
  expect_success(words);
  expect_success(words, "whole");
  EXPECT_EQ(rows(), rows("whole/peaks.csv"));
  write_record("records/r1.csv", 1.5);
  expect_refusal(words, "r1.csv");
}

TEST_F(Suite, AFolderWithOtherInputsOrOtherFilesIsRefused) {
  expect_success(plain);
  expect_refusal(plain + Words{"--scale", "3"}, "the levels");
  expect_refusal(plain + Words{"--duration", "3"}, "the duration");
  write_record("records/r2.csv", 2.5);
  expect_refusal(plain, "r2.csv");
  write_record("records/r2.csv", 2);
  scratch.write("spring.toml", "kind = 'spring'\nstiffness = 1");
  expect_refusal(plain, "spring.toml");
  EXPECT_THAT(suite(plain, "records").errors, HasSubstr("never overwrites"));
}

TEST_F(Suite, ATableThatAPersonEditedIsKept) {
  expect_success(plain);
  const std::string table = read_text(scratch / "out/peaks.csv");
  scratch.write("out/peaks.csv", "my notes");
  expect_success(plain);
  EXPECT_EQ(runs_done(), 6);
  EXPECT_EQ(read_text(scratch / "out/edited-peaks.csv"), "my notes");
  EXPECT_EQ(read_text(scratch / "out/peaks.csv"), table);
}

TEST_F(Suite, AfterAKillOnlyTheMissingRunsAreDone) {
  const Words words = {".", "--record", "records", "--scale", "1:20", "--duration", "100"};
  const auto killed = start(words);
  killed->signal(SIGSTOP);
  expect_refusal(words, "still in use");
  killed->signal(SIGKILL);
  killed->wait(60);
  for (const fs::path& file : fs::directory_iterator(scratch / "out/suite-state")) {
    if (file.extension() == ".jsonl") std::ofstream(file, std::ios::app) << R"({"fate":"compl)";
  }
  expect_success(words);
  EXPECT_EQ(runs_done(), 60);
  expect_success(words, "whole");
  EXPECT_EQ(rows(), rows("whole/peaks.csv"));
}

// The first level diverges at once, and the second would take hours.
TEST_F(Suite, AnInterruptEndsItAndShowsWhatIsMissing) {
  const auto process =
      start({".", "--record", "records/r1.csv", "--scale=-1e6,1", "--duration", "1e7"});
  process->signal(SIGINT);
  EXPECT_EQ(process->wait(60), 1);
  EXPECT_THAT(column("status"), ElementsAre("diverged", "missing"));
}

TEST_F(Suite, EditingAFileInMidSuiteStopsIt) {
  const auto process = start({".", "--record", "records/r1.csv", "--scale=-1e6,1:1000",
                              "--duration", "1e7", "--timeout", "1", "--jobs", "1"});
  scratch.write("spring.toml", "kind = 'spring'\nstiffness = 1");
  EXPECT_EQ(process->wait(60), 2);
  EXPECT_THAT(read_text(scratch / "log"), HasSubstr("spring.toml has changed"));
}

TEST_F(Suite, TheLastShardWritesTheTablesOfAWholeSuite) {
  expect_success(plain, "whole");
  expect_success(plain + Words{"--shard", "2/3"});
  expect_success(plain + Words{"--shard", "0/3"});
  EXPECT_FALSE(fs::exists(scratch / "out/peaks.csv"));
  EXPECT_EQ(suite(plain + Words{"--gather"}).status, 1);
  EXPECT_EQ(std::ranges::count(column("status"), "missing"), 2);
  expect_success(plain + Words{"--shard", "1/3"});
  EXPECT_EQ(rows(), rows("whole/peaks.csv"));
  EXPECT_EQ(rows("out/statistics.csv"), rows("whole/statistics.csv"));
}

TEST_F(Suite, MoreJobsThanANodeHasRoomForWaitTheirTurn) {
  ChildProcess node(
      ChildProcess::Options{{seam_program(), "serve", scratch / "spring.toml", "--listen",
                             "127.0.0.1:0", "--quiet", "--max-runs", "1"}});
  const Words words = {".", "--record", "records", "--step", "0.01", "--jobs", "3"};
  const Outcome outcome = suite(words + Words{"--node", "spring=" + node.read_line(60).value()});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("Runs wait for their turn"));
  expect_success(words, "embedded");
  EXPECT_EQ(rows(), rows("embedded/peaks.csv"));
}

TEST_F(Suite, RunsThatLoseTheirNodeFailAndAreDoneOnARestart) {
  const auto serve = [&](const std::string& file) {
    return std::make_unique<ChildProcess>(ChildProcess::Options{
        {seam_program(), "serve", scratch / file, "--listen", "127.0.0.1:0", "--quiet"}});
  };
  const Words words = {".",      "--record", "records", "--scale", "1:4",
                       "--step", "0.01",     "--jobs",  "1"};
  const auto through = [&](ChildProcess& node) {
    return words + Words{"--reconnect", "0", "--node", "spring=" + node.read_line(60).value()};
  };
  auto node = serve("spring.toml");
  const auto process = start(through(*node));
  node.reset();
  EXPECT_EQ(process->wait(200), 1);
  EXPECT_THAT(column("status"),
              AllOf(::testing::Contains("completed"), ::testing::Contains("failed")));

  scratch.write("other.toml", "kind = 'spring'\nstiffness = 50");
  expect_refusal(through(*serve("other.toml")), "'spring' is not what it was");
  expect_success(through(*serve("spring.toml")));
  expect_success(words, "embedded");
  EXPECT_EQ(rows(), rows("embedded/peaks.csv"));
}

TEST_F(Suite, AnOpenSeesNodeStartsEachRunAtRest) {
  SEAM_REQUIRE_OPENSEES();
  const Words words = {example("mr-fibre-frame"), "--record", "records/r2.csv", "--duration",
                       "0.2"};
  expect_success(words + Words{"--scale", "4,5", "--jobs", "1"});
  EXPECT_THAT(column("status"), Each("completed"));
  expect_peaks_of(Words{"run"} + words + Words{"--scale", "5"}, rows().at(1));
}

}  // namespace
}  // namespace seam::testing
