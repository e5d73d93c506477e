#include <nlohmann/json.hpp>

#include "core/files/table.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/surrogate/devices.hpp"

namespace seam::testing {
namespace {

std::string example(const std::string& file) { return source_folder() / "examples" / file; }

Outcome succeed(const std::vector<std::string>& arguments, const Scratch& scratch) {
  Outcome outcome = run_seam(arguments, scratch.path());
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return outcome;
}

/// Between the runs in the folders "model" and "real".
double error_in(const std::string& column, const Scratch& scratch) {
  return measure_error(read_table(scratch / "model/response.csv").at(column).values,
                       read_table(scratch / "real/response.csv").at(column).values)
      .relative_rmse;
}

void run_both(std::vector<std::string> arguments, const std::string& node, const Scratch& scratch) {
  arguments.insert(arguments.end(), {"--embedded", "--out", "real"});
  succeed(arguments, scratch);
  arguments.back() = "model";
  arguments.insert(arguments.end(), {"--node", node});
  succeed(arguments, scratch);
}

/// A roof of 1000 kg with a period of 0.5 s, which carries the node in load.toml.
std::string roof_with(const std::string& load, const Scratch& scratch) {
  scratch.write("load.toml", load);
  scratch.write("frame.toml", "kind = 'spring'\nstiffness = 158000\n");
  return scratch.write("roof.toml", R"(
    analysis = { step = 0.002, duration = 20 }
    ground_motion = [{ synthetic = { seed = 3, pga = 0.3 }, direction = "ux" }]
    point = [{ name = "roof", dofs = ["ux"], mass = 1000 }]
    damping = [{ kind = "rayleigh", mass_factor = 0.5 }]
    substructure = [{ name = "frame", points = ["roof"], file = "frame.toml" },
                    { name = "load", points = ["roof"], file = "load.toml" }])");
}

TEST(Surrogate, ADrivenColumnsModelTakesItsPlaceInAnEarthquake) {
  const Scratch scratch;
  succeed({"drive", example("two-column/left_column.toml"), "--cyclic", "--amplitude",
           "5,20,50,120mm", "--step", "0.01", "--out", "cyclic.csv"},
          scratch);
  succeed({"train", "cyclic.csv", "--rate-independent", "--out", "column.model"}, scratch);
  run_both({"run", example("two-column/experiment.toml")}, "left_column=column.model", scratch);
  // The model is about 0.1% off in force, which a yielding column turns into a few times that in
  // its permanent set.
  EXPECT_LT(error_in("left_ux_displacement", scratch), 0.01);
}

TEST(Surrogate, TheDamperTrainedOnNoiseServesTheFrameAtAnotherStepButNotAnotherVoltage) {
  const Scratch scratch;
  std::filesystem::copy(example("mr-frame"), scratch.path());
  std::string training = read_text(scratch / "training.toml");
  training.replace(training.find("duration = 20"), 13, "duration = 0.8");
  succeed({"run", scratch.write("brief.toml", training), "--step", "0.001", "--duration", "4",
           "--embedded", "--out", "noise"},
          scratch);
  succeed({"train", "noise", "--model", "lssvm", "--out", "damper.model"}, scratch);
  run_both({"run", example("mr-frame/experiment.toml"), "--duration", "4"}, "damper=damper.model",
           scratch);
  // From 4 s of noise. The paper's model is about 10% off; benchmarks/accuracy trains in full.
  EXPECT_LT(error_in("damper_roof_ux_force", scratch), 0.03);
  EXPECT_THAT(read_text(scratch / "model/summary.json"), HasSubstr("far_from_training_share"));

  const Outcome other = run_seam({"drive", "damper.model", "--sine", "5", "--amplitude", "1mm",
                                  "--input", "voltage=2", "--out", "sine.csv"},
                                 scratch.path());
  EXPECT_EQ(other.status, 1);
  EXPECT_THAT(other.errors, HasSubstr("The voltage reached 2 V, which is 1 V outside"));
}

TEST(Surrogate, AModelOfBaseMotionIsStableAndRightInTheLoop) {
  // A rigid mass twice the roof's would blow up if it answered an extrapolated acceleration.
  for (const auto& [load, mass] :
       {std::pair("kind = 'mass'\nmass = 2000\n", 2000.0),
        std::pair("kind = 'tuned-mass'\nmass = 100\nstiffness = 14000\ndamping_ratio = 0.12\n",
                  100.0)}) {
    const Scratch scratch;
    const std::string roof = roof_with(load, scratch);
    succeed(
        {"drive", "load.toml", "--noise", "0.2:8", "--amplitude", "6m/s2", "--out", "shaken.csv"},
        scratch);
    succeed({"train", "shaken.csv", "--model", "lssvm", "--out", "load.model"}, scratch);
    EXPECT_NEAR(load_model(scratch / "load.model").whole_mass[0], mass, 0.1 * mass);
    run_both({"run", roof}, "load=load.model", scratch);
    EXPECT_LT(error_in("load_roof_ux_force", scratch), 0.01) << load;
  }
}

TEST(Surrogate, ARunShowsWhetherASpecimenWithMassRidesOnABaseOrIsDeformed) {
  const auto train_on_run = [](const std::string& load, std::vector<std::string> arguments) {
    const Scratch scratch;
    succeed({"run", roof_with(load, scratch), "--step", "0.01", "--embedded", "--out", "run"},
            scratch);
    arguments.insert(arguments.begin(), {"train", "run", "--substructure", "load", "--model",
                                         "lssvm", "--out", "load.model"});
    return run_seam(arguments, scratch.path());
  };
  const auto column = [](double mass) {
    return fmt::format(R"(kind = "structure"
      dofs = ["ux"]
      interface = ["top"]
      point = [{{ name = "top", mass = {} }}]
      spring = [{{ between = ["ground", "top"], dof = "ux", stiffness = 5e5 }}])",
                       mass);
  };
  const Outcome light = train_on_run(column(2.0), {});
  EXPECT_THAT(light.output, HasSubstr("deformation"));
  EXPECT_THAT(light.errors, HasSubstr("leaves out the specimen's own mass of 2 kg"));
  EXPECT_THAT(train_on_run(column(300.0), {}).errors, HasSubstr("Move that mass"));
  EXPECT_THAT(train_on_run(column(2.0), {"--motion", "base"}).errors,
              HasSubstr("follows its deformation"));
  const std::string tuned =
      "kind = 'tuned-mass'\nmass = 100\nstiffness = 14000\ndamping_ratio = 0.1\n";
  EXPECT_THAT(train_on_run(tuned, {"--motion", "deformation"}).errors,
              HasSubstr("follows the absolute motion of its base"));
}

TEST(Surrogate, EvaluateGivesTheErrorOverAllTablesInSiUnits) {
  const Scratch scratch;
  train_on(scratch, table_of(viscoelastic()));
  const Device heavier = [](double u, double v, double) {
    return viscoelastic()(u, v, 0.0) + 50.0;
  };
  scratch.write("offset.csv", table_of(heavier));
  const auto facts = nlohmann::json::parse(
      succeed({"evaluate", "test.model", "test.csv", "offset.csv", "--json", "--out", "both.csv"},
              scratch)
          .output);
  EXPECT_NEAR(facts["rmse"], 50.0 / std::sqrt(2.0), 0.1);
  const Table both = read_table(scratch / "both.csv");
  const ErrorMeasures errors =
      measure_error(both.at("model_force").values, both.at("force").values);
  EXPECT_NEAR(facts["relative_rmse"], errors.relative_rmse, 1e-12);
  EXPECT_NEAR(facts["peak_error"], errors.peak_error, 1e-12);
}

TEST(Surrogate, TrainingRepeatsItselfAndNeverOverwrites) {
  const Scratch scratch;
  const Device cubic = [](double u, double, double) { return 4e8 * u * u * u; };
  scratch.write("test.csv", table_of(cubic, {}, 0.05));
  for (const char* name : {"first.model", "second.model"})
    succeed({"train", "test.csv", "--rate-independent", "--seed", "5", "--out", name}, scratch);
  const std::string first = read_text(scratch / "first.model");
  EXPECT_TRUE(first == read_text(scratch / "second.model"));
  EXPECT_EQ(run_seam({"train", "test.csv", "--out", "first.model"}, scratch.path()).status, 2);
  EXPECT_TRUE(first == read_text(scratch / "first.model"));
}

TEST(Surrogate, AnInterruptedTrainingKeepsItsBestModel) {
  const Scratch scratch;
  scratch.write("test.csv", table_of(bilinear()));
  // The line "Training" comes once signals are caught. Left alone, this would run for a minute.
  const Outcome outcome = run_program(
      {"bash", "-c",
       R"(mkfifo log; "$0" train test.csv --model lstm --recipe paper --out kept.model 2>log &
          { read -r; kill -TERM $!; cat; } <log; wait $!)",
       seam_program()},
      scratch.path());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("holds the best model so far"));
  succeed({"evaluate", "kept.model", "test.csv"}, scratch);
}

TEST(Surrogate, AMeasuredCouponIsPredictedOnAnotherTest) {
  SEAM_REQUIRE_DATA();
  const Scratch scratch;
  const auto coupon = data_folder() / "specimens/steel_coupon";
  succeed({"train", coupon / "example_2.csv", "--out", "steel.model"}, scratch);
  const Outcome outcome =
      succeed({"evaluate", "steel.model", coupon / "example_1.csv", "--json"}, scratch);
  EXPECT_LT(nlohmann::json::parse(outcome.output)["relative_rmse"], 0.10);
  const Outcome served = run_seam({"serve", "steel.model"}, scratch.path());
  EXPECT_EQ(served.status, 2);
  EXPECT_THAT(served.errors, HasSubstr("'seam evaluate' only"));
}

}  // namespace
}  // namespace seam::testing
