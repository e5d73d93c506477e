#include <fstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

std::string example(const std::string& name) { return source_folder() / "examples" / name; }

class IterateCommand : public ::testing::Test {
 protected:
  Outcome seam(Words words, const Words& more, const std::string& out) const {
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--out", out});
    return run_seam(words, scratch.path());
  }
  nlohmann::json summary(const std::string& out) const {
    return nlohmann::json::parse(std::ifstream(scratch.path() / out / "summary.json"));
  }

  /// Iterates, and expects the columns of `seam run`, with its motion and forces to within 0.5%.
  /// Returns the solver runs.
  int expect_matches_stepping(const Words& experiment, const Words& more = {}) {
    if (!std::filesystem::exists(scratch / "stepped")) {
      EXPECT_EQ(seam({"run", "--embedded"}, experiment, "stepped").status, 0);
    }
    const std::string out = "iterated" + std::to_string(++iterations_);
    Words words = {"iterate"};
    words.insert(words.end(), more.begin(), more.end());
    const Outcome outcome = seam(words, experiment, out);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.errors, HasSubstr("Pass 1: residual"));
    EXPECT_EQ(summary(out).at("converged"), true);
    const Table iterated = read_table(scratch.path() / out / "response.csv");
    const Table stepped = read_table(scratch.path() / "stepped/response.csv");
    const nlohmann::json peaks = summary("stepped").at("peaks");
    EXPECT_EQ(summary(out).at("peaks").size(), peaks.size());
    for (const auto& peak : peaks.items()) {
      const std::string& name = peak.key();
      EXPECT_LT(measure_error(iterated.at(name).values, stepped.at(name).values).relative_rmse,
                0.005)
          << name;
    }
    return summary(out).at("solver_runs");
  }

  Scratch scratch;

 private:
  int iterations_ = 0;
};

TEST_F(IterateCommand, TunedMassTakesAThirdOfThePlainRuns) {
  const Words experiment = {example("nine-storey-tmd"), "--step", "0.01"};
  EXPECT_LE(3 * expect_matches_stepping(experiment),
            expect_matches_stepping(experiment, {"--embedded", "--accelerator", "none"}));
}

TEST_F(IterateCommand, ForcesAloneLearnAnElasticBuildingFromOneRun) {
  const Words experiment = {example("nine-storey-tmd"), "--step", "0.02", "--pga", "0.3"};
  EXPECT_EQ(expect_matches_stepping(experiment, {"--embedded", "--accelerator", "forces"}), 2);
}

TEST_F(IterateCommand, TankTakesHalfThePlainRuns) {
  const Words experiment = {example("nine-storey-tld"), "--step", "0.01"};
  EXPECT_LE(2 * expect_matches_stepping(experiment, {"--embedded"}),
            expect_matches_stepping(experiment, {"--embedded", "--accelerator", "none"}));
}

TEST_F(IterateCommand, YieldingColumnConvergesWherePlainIterationFails) {
  const Words experiment = {example("two-column"), "--step", "0.002", "--duration", "10"};
  expect_matches_stepping(experiment, {"--embedded"});
  expect_matches_stepping(experiment, {"--embedded", "--accelerator", "forces"});
  const Outcome plain = seam({"iterate", "--embedded", "--accelerator", "none", "--max-runs", "8"},
                             experiment, "plain");
  EXPECT_EQ(plain.status, 1);
  EXPECT_THAT(plain.output, HasSubstr("No result"));
  EXPECT_EQ(summary("plain").at("status"), "failed");
  EXPECT_EQ(summary("plain").at("converged"), false);
}

TEST_F(IterateCommand, SeveralPlacedSubstructuresUnderARecordThatBeginsWithZeros) {
  scratch.write("frame.toml", "kind = 'shear-building'\nstiffness = [4e6, 3e6]\n");
  scratch.write("braces.toml",
                "kind = 'shear-building'\nlaw = 'bouc-wen'\nstiffness = [1e6, 1e6]\n"
                "yield_displacement = 0.003\nhardening = 0.1\n");
  scratch.write("mr.toml", "kind = 'mr-damper'\n");
  scratch.write("tmd.toml",
                "kind = 'tuned-mass'\nmass = 100\nstiffness = 1e4\ndamping_ratio = 0.1\n");
  scratch.write("voltage.csv", "time_s,voltage_V\n0,0\n6,2\n");
  std::string record = "time_s,acceleration_m_s2\n";
  for (int i = 0; i <= 300; ++i) {
    record += std::to_string(0.02 * i) + "," +
              std::to_string(i < 100 ? 0.0 : std::sin(0.001 * (i - 100) * (i + 50))) + "\n";
  }
  scratch.write("record.csv", record);
  const Words experiment = {scratch.write("experiment.toml", R"(
    analysis = { step = 0.0005 }
    ground_motion = { record = "record.csv" }
    iteration = { structure = "frame" }
    output = { every = 10 }
    point = [{ name = "low", dofs = "ux", mass = 1e4 }, { name = "high", dofs = "ux", mass = 1e4 }]
    damping = { kind = "rayleigh", ratio = 0.02, modes = [1, 2], substructures = ["frame", "braces"] }
    [[substructure]]
    name = "frame"
    points = ["low", "high"]
    file = "frame.toml"
    [[substructure]]
    name = "braces"
    points = ["low", "high"]
    file = "braces.toml"
    [[substructure]]
    name = "lower"
    between = ["ground", "low"]
    file = "mr.toml"
    [[substructure]]
    name = "upper"
    between = ["low", "high"]
    file = "mr.toml"
    inputs = { voltage = { table = "voltage.csv" } }
    [[substructure]]
    name = "tmd"
    points = "high"
    file = "tmd.toml"
    rotation = { about = "z", degrees = 180 }
    scale = { force = 0.25 }
  )")};
  expect_matches_stepping(experiment);
  expect_matches_stepping(experiment, {"--embedded", "--accelerator", "forces"});
}

TEST_F(IterateCommand, GoesOnFromStaticStagesThatLoadTheFrameAndYieldAPlayedBrace) {
  scratch.write("column.toml", R"(
    kind = "structure"
    dofs = ["ux", "uy", "rz"]
    interface = { point = "top", dofs = ["ux", "uy"] }
    point = [{ name = "foot", at = [0, 0], fixed = true }, { name = "top", at = [0, 3] }]
    beam = { between = ["foot", "top"], modulus = 2e11, area = 1e-3, inertia = 2e-5, p_delta = true }
  )");
  scratch.write("brace.toml",
                "kind = 'spring'\nlaw = 'bilinear'\nstiffness = 1e5\nyield_force = 500\n");
  scratch.write("tmd.toml", "kind = 'tuned-mass'\nmass = 100\nstiffness = 4e3\ndamping = 200\n");
  const Words experiment = {scratch.write("experiment.toml", R"(
    analysis = { step = 0.002, duration = 4 }
    ground_motion = { noise = { seed = 2, rms = 1, duration = 4 } }
    iteration = { structure = "column" }
    point = { name = "top", dofs = ["ux", "uy"], mass = 1e4 }
    stage = [{ gravity = "-y", load = { point = "top", dof = "ux", value = 1e3 } },
             { impose = { point = "top", dof = "ux", path = [0.02, 0.004] } }]
    substructure = [{ name = "column", points = "top", file = "column.toml" },
                    { name = "brace", points = "top", file = "brace.toml" },
                    { name = "tmd", points = "top", file = "tmd.toml" }]
  )")};
  expect_matches_stepping(experiment);
  expect_matches_stepping(experiment, {"--embedded", "--accelerator", "forces"});
  EXPECT_EQ(read_text(scratch / "iterated1/static.csv"), read_text(scratch / "stepped/static.csv"));

  scratch.write("tmd.toml", "kind = 'tuned-mass'\ndof = 'uy'\nmass = 100\nstiffness = 4e3\n");
  EXPECT_THAT(seam({"iterate", "--embedded"}, experiment, "heavy").errors,
              HasSubstr("'tmd' has weight"));
}

TEST_F(IterateCommand, FindsTheEquilibriumOfNewmarkAtAStepTooCoarseForAlphaOs) {
  scratch.write("frame.toml", "kind = 'spring'\nstiffness = 4e5\n");
  scratch.write("mr.toml", "kind = 'mr-damper'\nvoltage = 1\n");
  const Words experiment = {scratch.write("experiment.toml", R"(
    analysis = { step = 0.01, duration = 3 }
    iteration = { structure = "frame" }
    point = { name = "top", dofs = "ux", mass = 1e4 }
    load = { point = "top", value = 8e3 }
    substructure = [{ name = "frame", points = "top", file = "frame.toml" },
                    { name = "damper", points = "top", file = "mr.toml" }]
  )")};
  ASSERT_EQ(seam({"run", "--embedded", "--integrator", "newmark"}, experiment, "stepped").status,
            0);
  expect_matches_stepping(experiment, {"--embedded", "--integrator", "alpha-os"});
}

TEST_F(IterateCommand, ResumesFromAnotherFolderWithTheSameOptions) {
  scratch.write("damper.toml", read_text(example("mr-frame/damper.toml")));
  const Words experiment = {example("mr-frame"),
                            "--duration",
                            "3",
                            "--step",
                            "0.001",
                            "--pga",
                            "2",
                            "--embedded",
                            "--node",
                            "damper=damper.toml"};
  ASSERT_EQ(seam({"iterate"}, experiment, "whole").status, 0);
  ASSERT_EQ(seam({"iterate", "--max-runs", "1"}, experiment, "cut").status, 1);
  const Outcome resumed = run_seam({"resume", scratch / "cut", "--max-runs", "200"});
  ASSERT_EQ(resumed.status, 0) << resumed.errors;
  EXPECT_THAT(resumed.errors, ::testing::Not(HasSubstr("Pass 1:")));
  EXPECT_EQ(summary("cut").at("residuals"), summary("whole").at("residuals"));
  EXPECT_TRUE(read_text(scratch / "cut/response.csv") == read_text(scratch / "whole/response.csv"));
  EXPECT_EQ(run_seam({"resume", scratch / "cut"}).status, 2);
  EXPECT_EQ(run_seam({"resume", scratch.path()}).status, 2);
}

}  // namespace
}  // namespace seam::testing
