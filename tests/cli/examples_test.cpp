#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

using ::testing::HasSubstr;
using Values = std::vector<double>;

std::string example(const std::string& name) { return source_folder() / "examples" / name; }

class Example : public ::testing::TestWithParam<std::string> {};

TEST_P(Example, RunsAsItsReadmeSaysAndGivesTheSameBitsEmbedded) {
  const Scratch scratch;
  const Outcome outcome = run_readme(GetParam(), scratch);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("Results: runs/" + GetParam()));
  ASSERT_EQ(
      run_seam({"run", example(GetParam()), "--embedded", "--out", scratch / "inside"}).status, 0);
  EXPECT_TRUE(read_text(scratch / "inside/response.csv") ==
              read_text(scratch.path() / "runs" / GetParam() / "response.csv"));
}

INSTANTIATE_TEST_SUITE_P(Examples, Example,
                         ::testing::Values("two-column", "mr-frame", "nine-storey-tmd"));

/// Every n-th value, so that `size` are left.
Values thinned(const Values& values, std::size_t size) {
  Values kept;
  for (std::size_t i = 0; i < values.size(); i += (values.size() - 1) / (size - 1))
    kept.push_back(values[i]);
  return kept;
}

Table run_on_record(const std::string& name, const std::string& record,
                    std::vector<std::string> options) {
  const Scratch scratch;
  options.insert(options.begin(),
                 {"run", example(name), "--embedded", "--out", scratch / "out", "--record-units",
                  "g", "--record", data_folder() / "records/two_column" / record});
  const Outcome outcome = run_seam(options);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return read_table(scratch / "out/response.csv");
}

/// The reference holds time, a displacement and a force.
void expect_reference(const Table& response, const std::string& point,
                      const std::string& substructure, const std::string& file, double tolerance) {
  const Table reference = read_table(data_folder() / "reference" / file);
  const auto error = [&](const std::string& header, std::size_t column) {
    return measure_error(thinned(response.at(header).values, reference.rows()),
                         reference.columns[column].values)
        .relative_rmse;
  };
  EXPECT_LT(error("time_s", 0), 1e-15);
  EXPECT_LT(error(point + "_ux_displacement_m", 1), tolerance) << file;
  EXPECT_LT(error(substructure + "_" + point + "_ux_force_N", 2), tolerance) << file;
}

const std::string el_centro = "elcentro_NS_full.dat";

TEST(Reference, TwoColumnByNewmarkEqualsOpenSees) {
  SEAM_REQUIRE_DATA();
  expect_reference(run_on_record("two-column", el_centro, {"--integrator", "newmark"}), "left",
                   "left_column", "two-column-elcentro.csv", 1e-8);
}

TEST(Reference, EveryIntegratorConvergesToNewmarkOnTwoColumn) {
  SEAM_REQUIRE_DATA();
  const auto displacement = [](const std::string& integrator, const std::string& step) {
    const Table response = run_on_record(
        "two-column", el_centro, {"--integrator", integrator, "--step", step, "--duration", "10"});
    return thinned(response.at("left_ux_displacement_m").values, 501);
  };
  const Values converged = displacement("newmark", "1e-4");
  for (const char* integrator : {"alpha-os", "explicit-newmark", "kr-alpha", "hht"}) {
    const double coarse = measure_error(displacement(integrator, "0.004"), converged).relative_rmse;
    const double fine = measure_error(displacement(integrator, "0.001"), converged).relative_rmse;
    // Second order would give 16; each yielding between two steps blurs that.
    EXPECT_GT(coarse / fine, 10.0) << integrator;
    EXPECT_LT(fine, 2e-4) << integrator;
  }
}

TEST(Reference, MrFrameUnderThreeRecords) {
  SEAM_REQUIRE_DATA();
  const auto expect = [](const std::string& record, const std::string& scale,
                         const std::string& file) {
    expect_reference(run_on_record("mr-frame", record, {"--scale", scale}), "roof", "damper", file,
                     1e-3);
  };
  expect(el_centro, "1", "mr-frame-elcentro.csv");
  expect(el_centro, "2", "mr-frame-elcentro-x2.csv");
  expect("Northridge.dat", "1", "mr-frame-northridge.csv");
}

TEST(Reference, NineStoreysWithATunedMassDamper) {
  SEAM_REQUIRE_DATA();
  expect_reference(run_on_record("nine-storey-tmd", el_centro, {"--pga", "4"}), "roof", "damper",
                   "nine-storey-tmd-elcentro.csv", 1e-3);
}

TEST(Check, GivesTheBuildingsPeriodsAndEachMass) {
  const Outcome outcome = run_seam({"check", example("nine-storey-tmd")});
  EXPECT_EQ(outcome.status, 0);
  for (const char* fact : {"2.239 s", "0.7684 s", "9003000", "180100", "attached to roof ux"}) {
    EXPECT_THAT(outcome.output, HasSubstr(fact));
  }
}

TEST(Run, TimeIsTheStepCountTimesTheStep) {
  const Scratch scratch;
  run_seam({"run", example("two-column"), "--embedded", "--step", "0.001", "--duration", "300",
            "--out", scratch / "out"});
  EXPECT_EQ(nlohmann::json::parse(read_text(scratch / "out/summary.json"))["steps"], 300000);
  EXPECT_EQ(read_table(scratch / "out/response.csv").at("time_s").values.back(), 300.0);
}

}  // namespace
}  // namespace seam::testing
