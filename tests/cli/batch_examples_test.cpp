#include <cstdlib>

#include <gmock/gmock.h>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

using ::testing::HasSubstr;

bool is_installed(const std::string& program) {
  return run_program({"sh", "-c", "command -v " + program}).status == 0;
}

/// The README leaves the iterated run in runs/NAME and the stepped one in runs/NAME-stepped.
void expect_readme_matches_stepping(const std::string& example) {
  const Scratch scratch;
  // The solver's last pass then goes with the rest.
  setenv("TMPDIR", scratch.path().c_str(), 1);
  const Outcome outcome = run_readme(example, scratch);
  unsetenv("TMPDIR");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Table iterated = read_table(scratch.path() / "runs" / example / "response.csv");
  const Table stepped =
      read_table(scratch.path() / "runs" / (example + "-stepped") / "response.csv");
  ASSERT_EQ(iterated.rows(), stepped.rows());
  for (const char* column : {"roof_ux_displacement_m", "roof_ux_velocity_m_s",
                             "roof_ux_acceleration_m_s2", "damper_roof_ux_force_N"}) {
    // Both are Newmark's method at one step, so what is left is the iteration's tolerance.
    EXPECT_LT(measure_error(iterated.at(column).values, stepped.at(column).values).relative_rmse,
              0.005)
        << column;
  }
}

TEST(BatchExample, CalculixAgreesWithStepping) {
  SEAM_REQUIRE(is_installed("ccx"), "CalculiX (ccx)");
  expect_readme_matches_stepping("batch-calculix");
}

TEST(BatchExample, OpenSeesAgreesWithStepping) {
  SEAM_REQUIRE(is_installed("OpenSees"), "OpenSees");
  expect_readme_matches_stepping("batch-opensees");
}

TEST(BatchExample, ShowsWhatCalculixSaysOfABrokenDeck) {
  SEAM_REQUIRE(is_installed("ccx"), "CalculiX (ccx)");
  const Scratch scratch;
  std::filesystem::copy(source_folder() / "examples/batch-calculix", scratch.path());
  scratch.write("building.toml", "folder = '.'\n" + read_text(scratch / "building.toml"));
  std::string deck = read_text(scratch / "building.inp");
  scratch.write("building.inp", deck.replace(deck.find("INC=100000000"), 13, "INC=10"));
  const Outcome outcome =
      run_seam({"iterate", scratch / "experiment.toml", "--out", scratch / "out"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("max. # of increments reached"));
}

TEST(BatchExample, CannotBeRunInSteps) {
  SEAM_REQUIRE(is_installed("ccx"), "CalculiX (ccx)");
  const Scratch scratch;
  const Outcome outcome =
      run_seam({"run", source_folder() / "examples/batch-calculix/experiment.toml", "--out",
                scratch / "out"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("seam iterate"));
}

}  // namespace
}  // namespace seam::testing
