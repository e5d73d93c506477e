#include "coordinator/iteration/iterate.hpp"

#include <cmath>
#include <map>

#include "coordinator/results/run_folder.hpp"
#include "core/batch_solver.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

/// A mass of 1 kg on a spring of 36 N/m, by Newmark's average acceleration.
class SolvedOscillator final : public LocalSubstructure, BatchSolver {
 public:
  explicit SolvedOscillator(std::function<void()> on_solve)
      : LocalSubstructure({.points = {{"top", {Dof::ux}}}, .needs_ground_motion = true}),
        on_solve_(std::move(on_solve)) {}

  Declaration start(const Setup&) override { return {}; }
  void commit(const Motion&) override {}
  BatchSolver* batch_solver() override { return this; }

  Motion solve(const LoadHistory& history) override {
    on_solve_();
    Motion motion = Motion::at_rest(history.steps());
    auto& [u, v, a] = motion;
    const double dt = history.step;
    const auto load = [&](std::size_t i) {
      return history.load[i] - history.ground_acceleration[3 * i];
    };
    a[0] = load(0);
    for (std::size_t i = 1; i < history.steps(); ++i) {
      const double predicted = u[i - 1] + dt * v[i - 1] + dt * dt / 4 * a[i - 1];
      a[i] = (load(i) - 36 * predicted) / (1 + 36 * dt * dt / 4);
      u[i] = predicted + dt * dt / 4 * a[i];
      v[i] = v[i - 1] + dt / 2 * (a[i - 1] + a[i]);
    }
    return motion;
  }

 private:
  void respond(const Command&, Answer&) override { ADD_FAILURE() << "it was stepped"; }

  std::function<void()> on_solve_;
};

/// A spring of 13 N/m that shows each history before it plays it.
class WatchedSpring final : public LocalSubstructure {
 public:
  explicit WatchedSpring(std::function<void(const History&)> on_play)
      : LocalSubstructure(chain_of(1)), on_play_(std::move(on_play)) {}

  Declaration start(const Setup&) override { return {}; }
  void commit(const Motion&) override {}
  void reset() override {}
  Played play(const History& history) override {
    on_play_(history);
    return Substructure::play(history);
  }

 private:
  void respond(const Command& command, Answer& answer) override {
    answer.force[0] = 13 * command.motion.displacement[0];
  }

  std::function<void(const History&)> on_play_;
};

const std::string timing = "analysis = { step = 0.002, duration = 2 }\n";
const std::string sudden_load = "load = { point = 'top', value = 49 }\n";
const std::string spring_on_top = "{ name = 'spring', points = 'top', file = 'spring' }";
const std::string batch = timing + sudden_load + "point = { name = 'top', dofs = 'ux' }\n" +
                          "substructure = [{ name = 'frame', points = 'top', file = 'solver' }, " +
                          spring_on_top + "]\n";

std::string stepped(const std::string& played = spring_on_top) {
  return timing + sudden_load + "point = { name = 'top', dofs = 'ux', mass = 1 }\n" +
         "iteration = { structure = 'frame' }\n" +
         "substructure = [{ name = 'frame', points = 'top', file = 'frame' }, " + played + "]\n";
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

class Iterate : public ::testing::Test {
 protected:
  Iterate() {
    node("solver", [this] {
      return std::make_unique<SolvedOscillator>([this] {
        if (solves + 1 == stop_at_solve) throw Error(ErrorKind::interrupted, "Stopped.");
        ++solves;
      });
    });
    node("spring", [this] {
      return std::make_unique<WatchedSpring>([this](const History& history) { on_play(history); });
    });
    stub("frame", LinearStub({matrix({{36}})}));
  }

  void node(const std::string& name, SubstructureFactory factory) {
    scratch.write(name, "");
    factories[name] = std::move(factory);
  }
  void stub(const std::string& name, const LinearStub& stub) {
    node(name, [stub] { return std::make_unique<LinearStub>(stub); });
  }

  Summary iterate(const std::string& text) {
    out = scratch.path() / ("out" + std::to_string(++folders));
    request.experiment = scratch.write("experiment.toml", text);
    solves = 0;
    return iterate_experiment(request, {.load_node = load, .out = out});
  }
  Summary resume(const Changes& changes = {}) {
    return resume_iteration(out, {.load_node = load}, changes);
  }
  std::string refusal(const std::string& text) {
    on_play = [](const History&) { ADD_FAILURE() << "it was played"; };
    std::string message = message_of([&] { iterate(text); });
    EXPECT_EQ(solves, 0);
    EXPECT_FALSE(fs::exists(out));
    return message;
  }
  Vector column(const std::string& name) const {
    return read_table(out / "response.csv").at(name).values;
  }

  /// 49 N, suddenly, on 1 kg and 36 + 13 N/m. The step's error of period explains 2e-4.
  void expect_closed_form() const {
    Vector exact;
    for (const double time : column("time_s")) exact.push_back(1 - std::cos(7 * time));
    EXPECT_LT(measure_error(column("top_ux_displacement_m"), exact).relative_rmse, 0.002);
  }

  Scratch scratch;
  std::map<std::string, SubstructureFactory> factories;
  NodeLoader load = [this](const fs::path& file) { return factories.at(file.filename()); };
  Request request{.embedded = true};
  std::function<void(const History&)> on_play = [](const History&) {};
  fs::path out;
  int folders = 0;
  int solves = 0;
  int stop_at_solve = 0;
};

TEST_F(Iterate, EveryAcceleratorFindsTheClosedForm) {
  for (const char* accelerator : {"none", "forces", "attached"}) {
    request.accelerator = accelerator;
    const Summary summary = iterate(stepped());
    ASSERT_EQ(summary.status, Status::completed) << summary.reason;
    EXPECT_TRUE(summary.iteration->converged);
    EXPECT_EQ(summary.steps, 1000);
    expect_closed_form();
  }
}

TEST_F(Iterate, CountsEveryRunOfABatchSolverAndNeedsFewerThanPlainIteration) {
  const Summary accelerated = iterate(batch);
  expect_closed_form();
  EXPECT_EQ(accelerated.iteration->solver_runs, solves);
  request.accelerator = "none";
  const Summary plain = iterate(batch);
  expect_closed_form();
  EXPECT_EQ(plain.iteration->solver_runs, solves);
  // Two runs show a linear structure, and the third lands on the solution or next to it.
  EXPECT_LE(accelerated.iteration->solver_runs, 4);
  EXPECT_GE(plain.iteration->solver_runs, 8);
}

TEST_F(Iterate, PlainIterationAppliesTheLastAnswer) {
  request.accelerator = "none";
  request.most_runs = 2;
  std::vector<Vector> motions;
  on_play = [&](const History& history) { motions.push_back(history.motion.displacement); };
  const Summary summary = iterate(stepped());
  ASSERT_EQ(motions.size(), 2);
  EXPECT_THAT(summary.iteration->residuals,
              ElementsAre(1.0, ::testing::DoubleNear(
                                   measure_error(motions[0], motions[1]).relative_rmse, 1e-12)));
}

TEST_F(Iterate, HonoursScalesOnBothSides) {
  // At half the displacement and half the force, a spring is as stiff as at full size.
  const std::string scale = "scale = { displacement = 0.5, force = 0.5 }, file = ";
  iterate(replaced(replaced(batch, "file = 'spring'", scale + "'spring'"), "file = 'solver'",
                   scale + "'solver'"));
  expect_closed_form();
  EXPECT_NEAR(largest_magnitude(column("spring_top_ux_force_N")), 26.0, 0.05);
}

TEST_F(Iterate, PlaysOnceAPassAndJudgesTheConvergedHistoryAlone) {
  std::vector<bool> provisional;
  on_play = [&](const History& history) { provisional.push_back(history.provisional); };
  request.accelerator = "none";
  std::vector<bool> expected(iterate(stepped()).iteration->solver_runs, true);
  expected.push_back(false);
  EXPECT_EQ(provisional, expected);
}

TEST_F(Iterate, GivesNoResultIfASubstructureRejectsTheConvergedHistory) {
  on_play = [](const History& history) {
    if (!history.provisional) throw Error(ErrorKind::safety, "Beyond its range.");
  };
  const Summary summary = iterate(stepped());
  EXPECT_EQ(summary.status, Status::failed);
  EXPECT_THAT(summary.reason, AllOf(HasSubstr("'spring'"), HasSubstr("Beyond its range.")));
  EXPECT_FALSE(fs::exists(out / "response.csv"));
}

TEST_F(Iterate, GivesNoResultUntilItConverges) {
  request.accelerator = "none";
  request.most_runs = 7;
  const Summary summary = iterate(batch);
  EXPECT_EQ(summary.status, Status::failed);
  EXPECT_FALSE(summary.iteration->converged);
  EXPECT_THAT(summary.reason, HasSubstr("has not converged in 7 solver run(s)"));
  EXPECT_TRUE(summary.peaks.empty());
  EXPECT_FALSE(fs::exists(out / "response.csv"));
  // The request, five passes and one solution.
  EXPECT_EQ(std::distance(fs::directory_iterator(out / "passes"), {}), 7);

  EXPECT_EQ(resume({.most_runs = 50}).iteration->solver_runs, solves);
  expect_closed_form();
}

TEST_F(Iterate, SaysThatPlainIterationDivergedWhereTheDefaultConverges) {
  stub("stiff", LinearStub({matrix({{3600}})}));
  const std::string text = stepped("{ name = 'stiff', points = 'top', file = 'stiff' }");
  EXPECT_EQ(iterate(text).iteration->solver_runs, 1);
  request.accelerator = "none";
  EXPECT_THAT(iterate(text).reason, HasSubstr("diverged"));
}

TEST_F(Iterate, ResumesToTheSameBitsWithoutRepeatingARunWhereverItStopped) {
  request.tolerance = 1e-9;
  const std::int64_t runs = iterate(batch).iteration->solver_runs;
  const std::string whole = read_text(out / "response.csv");
  const auto expect_resumes = [&] {
    ASSERT_EQ(iterate(batch).status, Status::stopped);
    EXPECT_FALSE(fs::exists(out / "response.csv"));
    stop_at_solve = 0;
    EXPECT_EQ(resume().iteration->solver_runs, runs);
    EXPECT_EQ(solves, runs);
    EXPECT_TRUE(read_text(out / "response.csv") == whole);
  };
  for (const int solve : {1, 3}) {
    stop_at_solve = solve;
    expect_resumes();
  }
  // The probe, a pass whose solver has run, and the converged history.
  for (const std::int64_t play : {std::int64_t{0}, std::int64_t{3}, runs + 1}) {
    on_play = [left = play](const History&) mutable {
      if (left-- == 0) throw Error(ErrorKind::interrupted, "Stopped.");
    };
    expect_resumes();
  }
}

TEST_F(Iterate, RefusesToResumeWhatIsChangedDamagedInUseOrComplete) {
  stop_at_solve = 3;
  iterate(batch);
  stop_at_solve = 0;
  const auto refusal = [&] { return message_of([&] { resume(); }); };
  scratch.write("spring", "stiffer");
  EXPECT_THAT(refusal(), HasSubstr("spring has changed"));
  scratch.write("spring", "");
  {
    const RunFolder taken(out);
    EXPECT_THAT(refusal(), HasSubstr("still in use"));
  }
  const fs::path pass = out / "passes/pass-2.bin";
  fs::resize_file(pass, fs::file_size(pass) + 1);
  EXPECT_THAT(refusal(), HasSubstr("pass-2.bin is damaged"));
  fs::resize_file(pass, fs::file_size(pass) - 1);
  EXPECT_EQ(resume().status, Status::completed);
  EXPECT_THAT(refusal(), HasSubstr("has completed"));
  expect_closed_form();
}

TEST_F(Iterate, ConvergesAtOnceIfNothingMoves) {
  EXPECT_EQ(iterate(replaced(stepped(), "49", "0")).iteration->solver_runs, 1);
  EXPECT_EQ(largest_magnitude(column("top_ux_displacement_m")), 0.0);
}

TEST_F(Iterate, RefusesASpecimenBeforeAnythingMoves) {
  Description description = chain_of(1);
  description.can_reset = false;
  LinearStub specimen({matrix({{1}})}, description);
  specimen.calls = std::make_shared<LinearStub::Calls>();
  stub("rig", specimen);
  EXPECT_THAT(refusal(stepped("{ name = 'rig', points = 'top', file = 'rig' }")),
              HasSubstr("'rig' cannot be reset"));
  EXPECT_TRUE(specimen.calls->trials.empty());
}

TEST_F(Iterate, RefusesWhatItCannotSolveRightly) {
  EXPECT_THAT(refusal(replaced(stepped(), "structure = 'frame'", "")),
              HasSubstr("does not say which substructures"));
  EXPECT_THAT(
      refusal(replaced(stepped(), "structure = 'frame'", "structure = ['frame', 'spring']")),
      HasSubstr("nothing to iterate"));
  EXPECT_THAT(refusal(batch + "stage = { gravity = '-x' }\n"), HasSubstr("its own static steps"));
  EXPECT_THAT(refusal(replaced(batch, "dofs = 'ux'", "dofs = 'ux', mass = 1")),
              HasSubstr("holds its own mass"));
  EXPECT_THAT(refusal(batch + "damping = { kind = 'rayleigh', mass_factor = 1 }\n"),
              HasSubstr("holds its own damping"));
  EXPECT_THAT(refusal(replaced(batch, "dofs = 'ux'", "dofs = 'ux', initial_velocity = 1")),
              HasSubstr("starts from rest"));
  EXPECT_THAT(refusal(batch + "iteration = { structure = 'spring' }\n"),
              HasSubstr("the batch solver 'frame' alone"));
  request.tolerance = 0;
  EXPECT_THAT(refusal(batch), HasSubstr("--tolerance is 0"));
}

TEST_F(Iterate, RefusesAnInputThatFollowsAPlayedOutput) {
  Description description = chain_of(1);
  description.inputs = {{"voltage", "V"}};
  description.outputs = {{"demand", "V"}};
  stub("smart", LinearStub({matrix({{1}})}, description));
  EXPECT_THAT(refusal(stepped("{ name = 'smart', points = 'top', file = 'smart', inputs = { "
                              "voltage = { from = 'smart.demand' } } }")),
              HasSubstr("'smart' is played"));
}

}  // namespace
}  // namespace seam::testing
