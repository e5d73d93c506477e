#include <gmock/gmock.h>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

TEST(TankExample, IteratesToWhatSteppingGivesWhereHousnerDoesNot) {
  const Scratch scratch;
  const Outcome outcome = run_readme("nine-storey-tld", scratch);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const auto response = [&](const char* run) {
    return read_table(scratch.path() / "runs" / run / "response.csv");
  };
  const Table stepped = response("nine-storey-tld");
  const auto error = [&](const Table& table, const char* column) {
    return measure_error(table.at(column).values, stepped.at(column).values).relative_rmse;
  };
  const Table iterated = response("tld-iterated");
  // Five times the iteration's tolerance.
  EXPECT_LT(error(iterated, "roof_ux_displacement_m"), 0.005);
  EXPECT_LT(error(iterated, "damper_roof_ux_force_N"), 0.005);
  // The waves break under this shaking, which no linear model follows.
  EXPECT_GT(error(response("tld-housner"), "damper_roof_ux_force_N"), 0.2);
}

TEST(TankExample, RunsDryWithAClearMessage) {
  const Scratch scratch;
  const Outcome outcome =
      run_seam({"run", source_folder() / "examples/nine-storey-tld/experiment.toml", "--pga", "100",
                "--embedded", "--out", scratch / "out"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, ::testing::HasSubstr("The tank ran dry at t = "));
}

}  // namespace
}  // namespace seam::testing
