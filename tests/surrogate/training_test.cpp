#include "core/signals/random.hpp"
#include "surrogate/evaluation.hpp"
#include "surrogate/lssvm/annealing.hpp"
#include "surrogate/lssvm/least_squares.hpp"
#include "tests/support/errors.hpp"
#include "tests/surrogate/devices.hpp"

namespace seam::testing {
namespace {

/// On a smaller and slower motion than the one trained on, at another step.
double error_on_new_motion(const std::string& model, const Device& device) {
  const History history = history_of({0.013, 0.83}, 0.003, 8.0);
  return measure_error(started(model)->play(history).force, forces_of(device, history))
      .relative_rmse;
}

TEST(Lssvm, FindsTheYieldPointOfSteel) {
  const Scratch scratch;
  // One stop operator is this law exactly, if the search finds its threshold.
  EXPECT_LT(error_on_new_motion(train_on(scratch, table_of(bilinear())), bilinear()), 2e-3);
}

TEST(Lssvm, LearnsARubberThatNoSumOfItsFeaturesGives) {
  const Device rubber = [](double u, double v, double) {
    return 1e5 * u + 4e8 * u * u * u + 5000.0 * v * (1.0 + u * u / 2e-4);
  };
  const Scratch scratch;
  // The closest linear spring and dashpot are off by 20%.
  EXPECT_LT(error_on_new_motion(train_on(scratch, table_of(rubber, {}, 0.025)), rubber), 0.02);
}

TEST(Lssvm, SeesThroughNoise) {
  const Device noisy = [random = Random(3), exact = bilinear()](double u, double v,
                                                                double step) mutable {
    return exact(u, v, step) + 100.0 * random.normal();
  };
  const Scratch scratch;
  const std::string model = train_on(scratch, table_of(noisy));
  // 300 held-out rows give the noise to about 4%.
  EXPECT_NEAR(load_model(model).validation[0].rmse, 100.0, 15.0);
  // The noise is 4% of the force.
  EXPECT_LT(error_on_new_motion(model, bilinear()), 0.02);
}

TEST(Lssvm, ThePapersRecipeLearnsASmoothDamper) {
  const Scratch scratch;
  const std::string table = table_of(viscoelastic(), {}, 0.03);
  EXPECT_LT(error_on_new_motion(train_on(scratch, table, Family::lssvm, {.paper_recipe = true}),
                                viscoelastic()),
            0.02);
}

TEST(Lssvm, GivesEachOfTwoCoupledDofsItsForce) {
  // A spring from the ground to the first point, and yielding steel between the two.
  std::string table = "left_ux_u_m,right_ux_u_m,left_force_N,right_force_N\n";
  const Device link = bilinear();
  for (double t = 0.0; t < 15.0; t += 0.01) {
    const double left = Wave{0.01, 0.61}.displacement(t);
    const double right = Wave{}.displacement(t);
    const double force = link(right - left, 0.0, 0.0);
    table += fmt::format("{},{},{},{}\n", left, right, 2e5 * left - force, force);
  }
  const Scratch scratch;
  const TrainedModel model = load_model(train_on(scratch, table));
  EXPECT_EQ(model.layout.points.size(), 2);
  for (const ErrorMeasures& errors : model.validation) EXPECT_LT(errors.relative_rmse, 0.002);
  const Vector expected = {7e5, -5e5, -5e5, 5e5};
  ASSERT_EQ(model.initial.stiffness.entries().size(), 4);
  for (const auto& [row, column, value] : model.initial.stiffness.entries())
    EXPECT_NEAR(value, expected[2 * row + column], 1e4);
}

TEST(Lssvm, LearnsABearingThatYieldsOnACircle) {
  std::string table = "top_ux_u_m,top_uy_u_m,top_ux_force_N,top_uy_force_N\n";
  std::complex<double> last;
  std::complex<double> lead;
  for (double t = 0.0; t < 15.0; t += 0.005) {
    const std::complex u(Wave{0.1, 0.61}.displacement(t), Wave{0.1}.displacement(t));
    lead += 4.5e6 * (u - std::exchange(last, u));
    lead /= std::max(1.0, std::abs(lead) / 5e4);
    const std::complex force = 5e5 * u + lead;
    table += fmt::format("{},{},{},{}\n", u.real(), u.imag(), force.real(), force.imag());
  }
  const Scratch scratch;
  const std::string file = train_on(scratch, table);
  const TrainedModel model = load_model(file);
  // The radial return above is of first order in its step, which explains a few tenths of 1%.
  for (const ErrorMeasures& errors : model.validation) EXPECT_LT(errors.relative_rmse, 0.01);
  // From rest to (30, 40) mm. Two springs that yield apart would give 65 and 70 kN.
  const History push{.step = 0.01,
                     .motion = {{0, 0, 0.03, 0.04}, Vector(4), Vector(4)},
                     .ground_acceleration = Vector(6)};
  const Vector force = started(file)->play(push).force;
  EXPECT_NEAR(force[2], 45e3, 1e3);
  EXPECT_NEAR(force[3], 60e3, 1e3);
}

TEST(Lssvm, TheJacobianAgreesWithFiniteDifferences) {
  Random random(1);
  lssvm::Machine machine{.features = {{}, {}},
                         .projection = Dense(2, 2),
                         .centres = Dense(3, 2),
                         .weights = Vector(6)};
  lssvm::Rows rows{Dense(300, 2), Vector(300), Vector(300, 0.1)};
  const std::array unknowns = {std::span(machine.weights), machine.projection.values(),
                               machine.centres.values()};
  for (const std::span<double> part :
       {unknowns[0], unknowns[1], unknowns[2], rows.features.values(), std::span(rows.targets)})
    std::ranges::generate(part, [&] { return random.normal(); });
  const Dense gram = lssvm::jacobian_gram(machine, {}, rows);
  std::size_t column = 0;
  for (const std::span<double> part : unknowns) {
    for (double& unknown : part) {
      const auto cost_at = [&, middle = unknown](double offset) {
        unknown = middle + offset;
        const Vector errors = lssvm::residuals(machine, rows);
        unknown = middle;
        return dot(errors, errors) / 2.0;
      };
      // The Gram matrix is in single precision.
      EXPECT_NEAR(gram(gram.rows() - 1, column++), (cost_at(-1e-5) - cost_at(1e-5)) / 2e-5, 1e-4);
    }
  }
}

TEST(Annealing, FindsTheDeeperOfTwoValleysForTheSimplexToFinish) {
  const lssvm::Cost cost = [](const lssvm::Pair& at) {
    return std::min(std::hypot(at[0] - 3.0, at[1] + 2.0),
                    2.0 + std::hypot(at[0] + 4.0, at[1] - 4.0));
  };
  const lssvm::Box box{{-6.0, -6.0}, {6.0, 6.0}};
  for (const std::uint64_t seed : {1, 2, 3})
    EXPECT_LT(cost(lssvm::descend(cost, box, lssvm::anneal(cost, box, seed))), 0.1);
}

TEST(Training, WeighsFilesEquallyHoweverManyRowsTheyHave) {
  const auto offset = [](double force) {
    return [force](double u, double, double) { return 1e5 * u + force; };
  };
  const Scratch scratch;
  const std::vector<Recording> recordings = {
      read_recording(scratch.write("fine.csv", table_of(offset(0.0), {}, 0.002)), {}),
      read_recording(scratch.write("coarse.csv", table_of(offset(200.0), {}, 0.02)), {})};
  const Evaluation evaluation = evaluate(train(recordings, Family::lssvm, {}).model, recordings);
  // By samples, the model would miss the first by 18 N and the second by 182 N.
  EXPECT_NEAR(evaluation.by_recording[0].errors.rmse, 100.0, 15.0);
  EXPECT_NEAR(evaluation.by_recording[1].errors.rmse, 100.0, 15.0);
}

TEST(Training, DeclaresTheInertiaOfADeformation) {
  std::string table = "time_s,x_m,v_m_s,a_m_s2,force_N\n";
  for (double t = 0.0; t < 15.0; t += 0.01) {
    const double u = Wave{}.displacement(t);
    const double v = Wave{}.velocity(t);
    const double a = Wave{}.acceleration(t);
    table += fmt::format("{},{},{},{},{}\n", t, u, v, a, 2e5 * u + 8000.0 * v + 1500.0 * a);
  }
  const Scratch scratch;
  const Recording test = read_recording(scratch.write("test.csv", table), {.base_motion = false});
  const TrainedModel model = train({test}, Family::lssvm, {}).model;
  // What the linear fit misses of the mass, the lags of the velocity make up, and that shows in C.
  EXPECT_NEAR(model.initial.mass.diagonal()[0], 1500.0, 15.0);
  EXPECT_NEAR(model.initial.stiffness.diagonal()[0], 2e5, 2000.0);
  EXPECT_NEAR(model.initial.damping.diagonal()[0], 8000.0, 800.0);
  const auto node = started(scratch.write("test.model", encode_model(model)));
  History history = history_of({0.013, 0.83}, 0.003, 8.0);
  Vector expected =
      forces_of([](double u, double v, double) { return 2e5 * u + 8000.0 * v; }, history);
  add_scaled(expected, 1500.0, history.motion.acceleration);
  std::ranges::fill(history.ground_acceleration, 1.0);
  EXPECT_LT(measure_error(node->play(history).force, expected).relative_rmse, 0.002);
}

TEST(Training, AFluidDamperDeclaresItsSecantOverAStep) {
  const Device fluid = [](double, double v, double) {
    return std::copysign(1e4 * std::pow(std::abs(v), 0.35), v);
  };
  const Scratch scratch;
  const auto node = load_surrogate(train_on(scratch, table_of(fluid, {}, 0.02, 10.0)))();
  // In 20 ms the velocity changes by 2 to 15 mm/s, and the secant is 1e4 / v^0.65.
  const double damping = node->start({0.02}).step.damping.diagonal()[0];
  EXPECT_GT(damping, 1e4 / std::pow(0.015, 0.65));
  EXPECT_LT(damping, 1e4 / std::pow(0.002, 0.65));
}

TEST(Training, RefusesAReversedLoadCellUntilItIsTurnedOrVouchedFor) {
  const Device spring = [](double u, double, double) { return 1e5 * u; };
  const Device dashpot = [](double, double v, double) { return 8000.0 * v; };
  for (const Device& device : {spring, dashpot}) {
    const Scratch scratch;
    const std::string table = table_of(
        [&](double u, double v, double step) { return 300.0 - device(u, v, step); }, {}, 0.05);
    EXPECT_THAT(message_of([&] { train_on(scratch, table); }), HasSubstr("--reverse \"force\""));
    const Recording turned = read_recording(scratch / "test.csv", {.reversed = {"force"}});
    EXPECT_EQ(turned.outputs[0], -300.0 + device(0.0, Wave{}.velocity(0.0), 0.0));
    EXPECT_NO_THROW(train({turned}, Family::lssvm, {}));
    EXPECT_NO_THROW(train_on(scratch, table, Family::lssvm, {.allow_active = true}));
  }
}

TEST(Training, KnowsItsOwnTestAgainThoughItLeftOutThePauses) {
  std::string table = "x_m,force_N\n";
  for (int row = 0; row < 300; ++row) {
    const double u = 0.01 * std::sin(0.2 * std::min(row, 200));
    table += fmt::format("{},{}\n", u, 1e5 * u);
  }
  const Scratch scratch;
  const TrainedModel model = load_model(train_on(scratch, table));
  EXPECT_EQ(model.source_digests.at(0), digest_of(read_recording(scratch / "test.csv", {})));
}

TEST(Evaluation, CanLeaveTheStartOfATableUnscored) {
  const Scratch scratch;
  const TrainedModel model = load_model(train_on(scratch, table_of(viscoelastic())));
  Recording recording = read_recording(scratch / "test.csv", {});
  recording.outputs[99] += 1e4;
  EXPECT_NEAR(evaluate(model, {recording}, 0.99).overall.errors.rmse, 1e4 / std::sqrt(1401.0), 0.5);
  EXPECT_LT(evaluate(model, {recording}, 1.0).overall.errors.rmse, 0.5);
  EXPECT_THAT(message_of([&] { evaluate(model, {recording}, 20.0); }), HasSubstr("14.99 s"));
}

TEST(Training, RefusesDataThatCanTeachNothing) {
  const Scratch scratch;
  const auto refusal = [&](const std::string& table) {
    return message_of([&] { train_on(scratch, table); });
  };
  EXPECT_THAT(refusal(table_of(bilinear(), {}, 0.01, 0.1)), HasSubstr("at least 20"));
  EXPECT_THAT(refusal(table_of([](double, double, double) { return 5.0; })),
              HasSubstr("'force' never changes"));
  EXPECT_THAT(refusal(table_of([n = 0.0](double, double, double) mutable { return ++n; }, {0.0})),
              HasSubstr("nothing moves"));
}

}  // namespace
}  // namespace seam::testing
