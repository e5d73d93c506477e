#include <cmath>

#include "core/signals/error_measures.hpp"
#include "tests/coordinator/stub_experiment.hpp"

namespace seam::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Key;

/// Once it sticks, it is an undeclared dashpot of 500 N s/m: explicit, and stable below 4 ms.
double friction(double velocity) { return std::tanh(velocity / 0.002); }
double fluid(double velocity) {
  return std::copysign(5.0 * std::pow(std::abs(velocity), 0.35), velocity);
}

/// An oscillator that a damper brings to rest.
class ZigzagRun : public StubExperiment {
 protected:
  Summary run_with(double (*law)(double), const std::string& step, bool can_revert = true) {
    spring("frame", 50.0);
    Description description = chain_of(1);
    description.can_revert = can_revert;
    LinearStub damper({matrix({{1.0}})}, description);
    damper.extra = [this, law](const Command& command, Answer& answer) {
      if (command.time > fails_at) throw Error(ErrorKind::connection, "It is gone.");
      answer.force[0] += law(command.motion.velocity[0]);
    };
    calls = node("damper", damper);
    return run(R"(point = [{ name = 'top', dofs = 'ux', mass = 2, initial_velocity = 1 }]
        substructure = [{ name = 'frame', points = 'top', file = 'frame' },
                        { name = 'damper', points = 'top', file = 'damper' }]
        analysis = { duration = 5, step = )" +
               step + " }");
  }

  double fails_at = HUGE_VAL;
  std::shared_ptr<LinearStub::Calls> calls;
};

TEST_F(ZigzagRun, ByDefaultStepsIterateToKeepAForceFromIt) {
  for (const auto law : {friction, fluid}) {
    overrides.integrator = "newmark";
    run_with(law, "0.001");
    const Vector fine = column("damper_top_ux_force_N");
    Vector reference;
    for (std::size_t i = 0; i < fine.size(); i += 20) reference.push_back(fine[i]);
    const auto error = [&] {
      return measure_error(column("damper_top_ux_force_N"), reference).relative_rmse;
    };
    run_with(law, "0.02");
    const double always_iterating = error();

    overrides.integrator = "alpha-os";
    run_with(law, "0.02");
    const double never_iterating = error();
    ASSERT_GT(never_iterating, 0.3);

    overrides.integrator.reset();
    const Summary summary = run_with(law, "0.02");
    EXPECT_EQ(summary.status, Status::completed);
    EXPECT_THAT(summary.remarks.figures, Contains(Key("iterated_steps")));
    // A swing takes three steps to show, of about a hundred at rest: sqrt(3 / 100) of the error.
    EXPECT_LT(error(), always_iterating + 0.17 * never_iterating);
  }
}

TEST_F(ZigzagRun, ASmoothForceIsAskedForOnceAStep) {
  const Summary summary = run_with(friction, "0.001");
  EXPECT_THAT(summary.remarks.warnings, IsEmpty());
  EXPECT_EQ(calls->trials.size(), 5001);
}

TEST_F(ZigzagRun, IsWarnedOfWhereNoStepMayIterate) {
  const auto warning = ElementsAre(HasSubstr("force of damper zigzags"));
  EXPECT_THAT(run_with(friction, "0.02", /*can_revert=*/false).remarks.warnings, warning);
  EXPECT_EQ(calls->trials.size(), 251);
  overrides.integrator = "alpha-os";
  EXPECT_THAT(run_with(friction, "0.02").remarks.warnings, warning);
  EXPECT_EQ(calls->trials.size(), 251);
}

TEST_F(ZigzagRun, AForceThatJumpsFailsWithTheCause) {
  const Summary summary = run_with([](double v) { return std::copysign(1.0, v); }, "0.02");
  EXPECT_EQ(summary.failure, ErrorKind::numerical);
  EXPECT_THAT(summary.reason, HasSubstr("smooth it"));
}

TEST_F(ZigzagRun, ARunOfBothKindsOfStepResumesToTheSameBits) {
  run_with(fluid, "0.02");
  const std::string undisturbed = read_text(out / "response.csv");
  fails_at = 4.5;
  const Summary cut = run_with(fluid, "0.02");
  ASSERT_EQ(cut.status, Status::failed);
  ASSERT_THAT(cut.remarks.figures, Contains(Key("iterated_steps")));
  fails_at = HUGE_VAL;
  EXPECT_EQ(resume().status, Status::completed);
  EXPECT_EQ(read_text(out / "response.csv"), undisturbed);
}

}  // namespace
}  // namespace seam::testing
