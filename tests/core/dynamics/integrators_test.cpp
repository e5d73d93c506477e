#include <cmath>
#include <numbers>

#include <Eigen/Dense>

#include "core/dynamics/dynamic_start.hpp"
#include "core/dynamics/generalized_alpha.hpp"
#include "core/names.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"

namespace seam::testing {
namespace {

constexpr double omega = 2.0 * std::numbers::pi;

Scheme scheme_named(const std::string& name) {
  return named_schemes()[*find_name(names_of(named_schemes()), name)].make({});
}

/// The motion after each step of a free vibration.
std::vector<Motion> vibrate(LinearStub& stub, const Vector& masses, const Scheme& scheme,
                            double step, int steps, Vector displacement, Vector velocity) {
  const std::size_t size = masses.size();
  const Equation equation{&stub, stub.start({}), SparseMatrix::diagonal(masses), {size, size}};
  State state = State::at_rest(size);
  state.motion.displacement = std::move(displacement);
  state.motion.velocity = std::move(velocity);
  Loading loading{.load = Vector(size)};
  std::vector<Motion> history;
  const auto load = [&](std::int64_t number) -> const Loading& {
    loading.command.time_step = number == 0 ? 0.0 : step;
    return loading;
  };
  const auto keep = [&](std::int64_t) { history.push_back(state.motion); };
  GeneralizedAlpha integrator(equation, scheme, step, {});
  DynamicStart start(equation, scheme.iterates ? std::optional(Convergence{}) : std::nullopt);
  run_steps(start, stub, state, 0, 0, load, keep);
  run_steps(integrator, stub, state, 1, steps, load, keep);
  return history;
}

/// The largest error in u and in v / omega over 2 s, for a period of 1 s and 5% damping.
double free_vibration_error(const Scheme& scheme, int steps, double u0, double v0,
                            Matrices declared) {
  constexpr double zeta = 0.05;
  // A quarter of the unit mass is the substructure's.
  LinearStub stub({matrix({{omega * omega}}), matrix({{2 * zeta * omega}}), matrix({{0.25}})});
  if (declared.stiffness.rows() > 0) stub.declared = std::move(declared);
  const auto history = vibrate(stub, {0.75}, scheme, 2.0 / steps, steps, {u0}, {v0});
  const double damped = omega * std::sqrt(1 - zeta * zeta);
  const double sine = (v0 + zeta * omega * u0) / damped;
  double error = 0.0;
  for (int i = 0; i <= steps; ++i) {
    const double t = 2.0 * i / steps;
    const double decay = std::exp(-zeta * omega * t);
    const double u = decay * (u0 * std::cos(damped * t) + sine * std::sin(damped * t));
    const double v = decay * damped * (sine * std::cos(damped * t) - u0 * std::sin(damped * t)) -
                     zeta * omega * u;
    error = std::max({error, std::abs(history[i].displacement[0] - u),
                      std::abs(history[i].velocity[0] - v) / omega});
  }
  return error;
}

class EveryIntegrator : public ::testing::TestWithParam<std::string> {
 protected:
  Scheme scheme = scheme_named(GetParam());
};

TEST_P(EveryIntegrator, FreeVibrationConvergesAtSecondOrder) {
  const Matrices without_damping{matrix({{1.5 * omega * omega}}), {}, matrix({{0.25}})};
  for (const Matrices& declared : {Matrices{}, without_damping}) {
    for (const auto& [u0, v0] : {std::pair{1.0, 0.0}, {0.0, omega}}) {
      const double coarse = free_vibration_error(scheme, 400, u0, v0, declared);
      const double fine = free_vibration_error(scheme, 800, u0, v0, declared);
      EXPECT_LT(coarse, 2e-3);
      EXPECT_NEAR(std::log2(coarse / fine), 2.0, 0.05);
    }
  }
}

TEST_P(EveryIntegrator, AsksOnceAStepUnlessItIterates) {
  LinearStub stub({matrix({{40.0}})});
  stub.calls = std::make_shared<LinearStub::Calls>();
  vibrate(stub, {1.0}, scheme, 0.01, 10, {1.0}, {0.0});
  EXPECT_EQ(stub.calls->commits, 11);
  EXPECT_EQ(stub.calls->trials.size(), scheme.iterates ? 22 : 11);
  EXPECT_EQ(stub.calls->trials.back().final, !scheme.iterates);
}

TEST_P(EveryIntegrator, ADofWithoutMassFollowsStatically) {
  // Two springs of 2 omega^2 in series are one of omega^2.
  const double k = 2.0 * omega * omega;
  LinearStub stub({matrix({{2 * k, -k}, {-k, k}})});
  const auto run = [&] {
    return vibrate(stub, {0.0, 1.0}, scheme, 1e-3, 1125, {0, 1.0}, {0, omega});
  };
  if (GetParam() == "explicit-newmark") {
    EXPECT_THAT(message_of(run), HasSubstr("p0 ux has no mass"));
    return;
  }
  const Motion end = run().back();
  EXPECT_NEAR(end.displacement[1], std::sqrt(2.0), 1e-4);  // cos + sin, an eighth past a period
  EXPECT_NEAR(end.displacement[0], end.displacement[1] / 2.0, 1e-9);
  EXPECT_NEAR(end.acceleration[0], end.acceleration[1] / 2.0, 0.05);
}

INSTANTIATE_TEST_SUITE_P(Integrators, EveryIntegrator,
                         ::testing::ValuesIn(names_of(named_schemes())));

TEST(AlphaOs, ASofteningSpringAtADofWithoutMassKeepsTheOrder) {
  const auto run = [](const std::string& name, double step) {
    LinearStub stub({matrix({{100.0, -100.0}, {-100.0, 100.0}})});
    stub.declared.stiffness = matrix({{1100.0, -100.0}, {-100.0, 100.0}});
    stub.extra = [](const Command& command, Answer& answer) {
      answer.force[0] += std::clamp(1000.0 * command.motion.displacement[0], -5.0, 5.0);
    };
    return vibrate(stub, {0.0, 1.0}, scheme_named(name), step, std::lround(5.0 / step), {0, 0},
                   {0, 1.0});
  };
  const double iterated = run("newmark", 1e-4).back().displacement[1];
  const auto error = [&](double step) {
    const Motion end = run("alpha-os", step).back();
    EXPECT_LT(std::abs(end.velocity[0]), 3.0);
    return std::abs(end.displacement[1] - iterated);
  };
  EXPECT_NEAR(std::log2(error(5e-4) / error(2.5e-4)), 2.0, 0.2);
}

TEST(DynamicStart, ADofBehindADashpotKeepsItsPlace) {
  // A mass on a spring of 4 and a dashpot of 1 in series: f'' + 4 f' + 4 f = 0, f(0) = 4, f'(0) =
  // -16.
  LinearStub stub({matrix({{4.0, -4.0}, {-4.0, 4.0}}), matrix({{1.0, 0.0}, {0.0, 0.0}})});
  const auto history =
      vibrate(stub, {0.0, 1.0}, scheme_named("alpha-os"), 1e-3, 1000, {0, 1.0}, {0, 0});
  EXPECT_DOUBLE_EQ(history.front().velocity[0], 4.0);
  EXPECT_NEAR(-history.back().acceleration[1], (4.0 - 8.0) * std::exp(-2.0), 1e-5);
}

TEST(ExplicitNewmark, RefusesAStepPastItsLimitAndNamesIt) {
  LinearStub stub({matrix({{10000.0}})});  // omega = 100, so the limit is 0.02 s.
  const auto run = [&](double step) {
    vibrate(stub, {1.0}, scheme_named("explicit-newmark"), step, 1, {0}, {0});
  };
  run(0.0199);
  EXPECT_THAT(message_of([&] { run(0.0201); }), HasSubstr("limit of explicit-newmark, 0.02 s"));
}

// Kolay and Ricles (2014), Earthquake Engng Struct. Dyn. 43(9), 1361-1380, written as they give it.
TEST(KrAlpha, CommandsTheDisplacementsOfThePublishedAlgorithm) {
  const Scheme s = scheme_named("kr-alpha");
  const double dt = 0.05;
  const Eigen::Matrix2d m = Eigen::Vector2d(2.0, 1.0).asDiagonal();
  const Eigen::Matrix2d k{{900.0, -400.0}, {-400.0, 400.0}};
  const Eigen::Matrix2d c = 0.3 * m + 0.002 * k;
  LinearStub stub(
      {matrix({{900, -400}, {-400, 400}}), matrix({{c(0, 0), c(0, 1)}, {c(1, 0), c(1, 1)}})});
  stub.calls = std::make_shared<LinearStub::Calls>();
  const Motion start = vibrate(stub, {2.0, 1.0}, s, dt, 40, {0.1, -0.2}, {1.0, 0.5}).front();

  const Eigen::Matrix2d whole = m + s.gamma * dt * c + s.beta * dt * dt * k;
  const Eigen::Matrix2d alpha1 = whole.inverse() * m;
  const Eigen::Matrix2d alpha2 = (0.5 + s.gamma) * alpha1;
  const Eigen::Matrix2d alpha3 = whole.inverse() * (s.alpha_m * m + s.alpha_f * (whole - m));
  // Their variables at the start, in terms of the true ones (docs/methods.md).
  const Eigen::Vector2d a0(start.acceleration.data());
  Eigen::Vector2d u = Eigen::Vector2d(start.displacement.data()) - s.beta * dt * dt * a0;
  Eigen::Vector2d v = Eigen::Vector2d(start.velocity.data()) - s.gamma * dt * a0;
  Eigen::Vector2d a = alpha1.inverse() * a0;
  for (int step = 1; step <= 40; ++step) {
    const Eigen::Vector2d carried = s.alpha_f * (c * v + k * u) + m * alpha3 * a;
    u += dt * v + dt * dt * alpha2 * a;
    v += dt * alpha1 * a;
    a = -(m - m * alpha3).inverse() * (carried + (1.0 - s.alpha_f) * (c * v + k * u));
    EXPECT_NEAR(stub.calls->trials[step].motion.displacement[1], u[1], 1e-12);
  }
}

TEST(Hht, DampsAModeFarAboveTheStepAndNewmarkDoesNot) {
  LinearStub stub({matrix({{1e8}})});
  const auto amplitude = [&](const std::string& name) {
    const Motion end = vibrate(stub, {1.0}, scheme_named(name), 0.1, 200, {1.0}, {0.0}).back();
    return std::hypot(end.displacement[0], end.velocity[0] / 1e4);
  };
  EXPECT_NEAR(amplitude("newmark"), 1.0, 1e-6);
  EXPECT_LT(amplitude("hht"), 1e-4);
}

TEST(Newmark, ConvergesWhereTheDeclaredStiffnessIsFarTooLow) {
  LinearStub exact({matrix({{1e6}})});
  LinearStub modest({matrix({{1e6}})});
  modest.declared.stiffness = matrix({{0.0}});
  const auto end = [](LinearStub& stub) {
    return vibrate(stub, {1.0}, scheme_named("newmark"), 0.01, 50, {1.0}, {0.0})
        .back()
        .displacement[0];
  };
  EXPECT_NEAR(end(modest), end(exact), 1e-7);
}

TEST(Newmark, SaysWhereThereIsNoEquilibrium) {
  LinearStub stub({matrix({{1.0}})});
  stub.extra = [](const Command& command, Answer& answer) {
    answer.force[0] += command.motion.acceleration[0] > 0.0 ? 100.0 : -100.0;
  };
  EXPECT_THAT(message_of([&] { vibrate(stub, {1.0}, scheme_named("newmark"), 0.01, 1, {0}, {0}); },
                         ErrorKind::numerical),
              HasSubstr("p0 ux is still out of balance"));
}

}  // namespace
}  // namespace seam::testing
