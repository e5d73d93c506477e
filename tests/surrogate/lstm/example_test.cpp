#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

TEST(LstmExample, LearnsTheTunedMassDamperFromNoiseAndStandsInForIt) {
  const Scratch scratch;
  const auto seam = [&](const std::vector<std::string>& arguments) {
    const Outcome outcome = run_seam(arguments, scratch.path());
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  };
  const auto error_on = [&](const std::string& run) {
    const auto errors = nlohmann::json::parse(
        seam({"evaluate", "damper.model", run, "--substructure", "damper", "--json"}));
    return errors.at("relative_rmse").get<double>();
  };
  const std::filesystem::path example = source_folder() / "examples/nine-storey-tmd";
  const std::string experiment = example / "experiment.toml";

  // A small part of the data and a small network, for the sake of time.
  seam({"run", example / "training.toml", "--embedded", "--duration", "330", "--out", "noise"});
  seam({"train", "noise", "--model", "lstm", "--layers", "16", "--out", "damper.model"});
  seam({"run", experiment, "--embedded", "--out", "true"});
  seam({"run", experiment, "--embedded", "--node", "damper=damper.model", "--out", "hybrid"});

  const auto peak_force = [&](const std::string& run) {
    const auto summary = nlohmann::json::parse(read_text(scratch.path() / run / "summary.json"));
    return summary.at("peaks").at("damper_roof_ux_force_N").at("value").get<double>();
  };
  EXPECT_LT(error_on("true"), 0.1);
  EXPECT_NEAR(peak_force("hybrid") / peak_force("true"), 1.0, 0.1);
}

}  // namespace
}  // namespace seam::testing
