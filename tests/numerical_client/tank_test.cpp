#include "numerical_client/tank/tank.hpp"

#include <numbers>
#include <numeric>

#include <rapidcheck.h>

#include "core/dynamics/vectors.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/numerical_client/solver_support.hpp"

namespace seam::testing {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double g = 9.80665;
const std::string tank = "length = 2.0\ndepth = 0.33\nmass = 1000\n";

/// The ground's acceleration is `shaking` of time, and the tank stands on the ground.
template <typename Shaking>
History shaken(double step, double duration, Shaking shaking) {
  const auto rows = static_cast<std::size_t>(std::lround(duration / step)) + 1;
  History history{.step = step, .motion = Motion::at_rest(rows)};
  history.ground_acceleration.resize(3 * rows);
  for (std::size_t row = 0; row < rows; ++row) {
    history.ground_acceleration[3 * row] = shaking(static_cast<double>(row) * step);
  }
  return history;
}

History at_resonance(double amplitude, double step = 0.01) {
  return shaken(step, 20.0, [=](double t) { return amplitude * std::sin(2.71 * t); });
}

Played play(NodeReader read, const std::string& text, const History& history) {
  return Driven(read, text, history.step).node->play(history);
}

/// Potential flow (Graham and Rodriguez 1952): each odd mode is a mass on a spring. This is their
/// force under an acceleration sin(omega t) from rest, for each unit of the liquid's mass.
double linear_wave_force(double omega, double t) {
  double force = std::sin(omega * t);
  for (int n = 1; n < 200; n += 2) {
    const double kh = n * pi * 0.33 / 2.0;
    const double mass = 8.0 / (n * n * pi * pi) * std::tanh(kh) / kh;
    const double own = std::sqrt(g * kh / 0.33 * std::tanh(kh));
    force += mass * omega * (omega * std::sin(omega * t) - own * std::sin(own * t)) /
             (own * own - omega * omega);
  }
  return force;
}

TEST(SloshingTank, FollowsLinearWaveTheoryAtSmallAmplitude) {
  // The first mode is exact. The third, a twentieth of the mass, is 2.5% too slow: it falls out of
  // phase within these 10 s, which shows the more, the nearer the shaking comes to it.
  const std::pair<double, double> cases[] = {{1.0, 0.03}, {2.6, 0.005}, {4.0, 0.06}};
  for (const auto& one : cases) {
    const double omega = one.first;
    const History history =
        shaken(0.01, 10.0, [=](double t) { return 1e-4 * std::sin(omega * t); });
    Vector exact;
    for (std::size_t row = 0; row < history.steps(); ++row) {
      exact.push_back(0.1 * linear_wave_force(omega, 0.01 * static_cast<double>(row)));
    }
    const Played played = play(read_sloshing_tank_node, tank + "viscosity = 0", history);
    EXPECT_LT(measure_error(played.force, exact).relative_rmse, one.second) << omega;
  }
}

TEST(SloshingTank, RingsAtItsLinearPeriodAndDecaysByItsBoundaryLayers) {
  // One smooth cycle, whose spectrum leaves out the higher modes.
  const auto pulse = [](double t) {
    return t < 6.0 ? 1e-4 * std::pow(std::sin(pi * t / 6), 8) : 0.0;
  };
  const Vector height =
      play(read_sloshing_tank_node, tank + "width = 0.5", shaken(0.002, 110.0, pulse)).outputs;
  std::vector<std::size_t> crests;
  for (std::size_t i = 4000; i + 1 < height.size(); ++i) {
    if (height[i] > height[i - 1] && height[i] >= height[i + 1]) crests.push_back(i);
  }
  const double time = 0.002 * static_cast<double>(crests.back() - crests.front());
  // The grid of 40 cells lengthens the period by 0.6 ms.
  EXPECT_NEAR(time / static_cast<double>(crests.size() - 1), 2.319, 0.0012);
  const double lambda = std::sqrt(2.709e-6 / 2.0) * (1.0 + 0.66 / 0.5 + 1.0) / 0.33;
  const double kh = pi * 0.33 / 2.0;
  const double decay = lambda / 2.0 * std::tanh(kh) / kh;
  EXPECT_NEAR(std::log(height[crests.front()] / height[crests.back()]) / time, decay, 0.02 * decay);
}

TEST(SloshingTank, NeitherMakesNorLosesWater) {
  EXPECT_TRUE(rc::check([] {
    const int cells = *rc::gen::inRange(8, 100);
    const auto liquid = shallow_water_liquid({2.0, 0.33, 1.0}, {.width = 1.0, .cells = cells});
    Vector state(liquid->lag().size());
    for (int i = 0; i < 2 * cells; ++i) {
      if (i != cells) state[i] = 1e-3 * *rc::gen::inRange(i < cells ? 10 : -2000, 2000);
    }
    Vector rate(state.size());
    liquid->find_rate(state, rate);
    // A step adds only multiples of these two to the depths.
    RC_ASSERT(std::abs(std::accumulate(rate.begin(), rate.begin() + cells, 0.0)) < 1e-11);
    RC_ASSERT(largest_magnitude(std::span(liquid->lag()).first(cells + 1)) == 0.0);
  }));
}

TEST(SloshingTank, ConvergesAtSecondOrderInItsGridWhileWavesBreak) {
  const auto force = [](int cells) {
    return play(read_sloshing_tank_node, tank + fmt::format("cells = {}", cells), at_resonance(1.0))
        .force;
  };
  const Vector finest = force(320);
  const double usual = measure_error(force(40), finest).relative_rmse;
  EXPECT_LT(usual, 0.01);
  // Halving the cells gains about 4 at second order, and would gain 2 at first.
  EXPECT_NEAR(usual / measure_error(force(80), finest).relative_rmse, 4.0, 0.5);
}

TEST(SloshingTank, HasHigherCrestsThanTroughsAndABoundedResonance) {
  const Played played = play(read_sloshing_tank_node, tank, at_resonance(0.5));
  const auto extremes = std::ranges::minmax(played.outputs);
  EXPECT_GT(extremes.max, -1.3 * extremes.min);
  // The linear model's force grows to 10 kN in this time.
  EXPECT_LT(largest_magnitude(played.force), 3000.0);
}

TEST(SloshingTank, GivesTheSameForceAtAnyStep) {
  // This acceleration is linear within every step below, and so the same for all of them.
  const auto zigzag = [](double t) { return std::asin(std::sin(pi * t / 1.2)); };
  const Vector fine = play(read_sloshing_tank_node, tank, shaken(0.001, 18.0, zigzag)).force;
  for (const int stride : {20, 200, 600}) {
    const Vector coarse =
        play(read_sloshing_tank_node, tank, shaken(0.001 * stride, 18.0, zigzag)).force;
    for (std::size_t row = 0; row < coarse.size(); ++row) {
      // Breaking sets in with a kink, where Runge-Kutta loses its order.
      EXPECT_NEAR(coarse[row], fine[row * stride], 2e-3 * largest_magnitude(fine)) << stride;
    }
  }
}

TEST(SloshingTank, FailsWhenItRunsDryUnlessTheHistoryIsProvisional) {
  History history = shaken(0.02, 10.0, [](double) { return 8.0; });
  Driven driven(read_sloshing_tank_node, tank, 0.02);
  EXPECT_THAT(message_of([&] { driven.node->play(history); }, ErrorKind::numerical),
              HasSubstr("ran dry at t = "));
  history.provisional = true;
  EXPECT_NEAR(driven.node->play(history).force.back(), 8000.0, 1e-3);
  EXPECT_THAT(driven.node->stop().warnings, ::testing::ElementsAre(HasSubstr("ran dry")));
  driven.node->play(at_resonance(0.1, 0.02));
  EXPECT_TRUE(driven.node->stop().warnings.empty());
}

TEST(SloshingTank, RefusesAStepThatWouldTakeHours) {
  EXPECT_THAT(message_of([] { Driven(read_sloshing_tank_node, tank, 1e6).node->stop(); },
                         ErrorKind::numerical),
              HasSubstr("substeps"));
}

TEST(HousnerTank, SwingsAsItsTwoMassesUnderASuddenAcceleration) {
  // The formulas of the header, for l = 1 m and h = 0.33 m.
  const double rigid = 190.5151;
  const double sloshing = 765.1265;
  const double omega = 2.725490;
  const Played played = play(read_housner_tank_node, tank + "damping_ratio = 0",
                             shaken(0.25, 5.0, [](double) { return 1.0; }));
  for (std::size_t row = 0; row < played.force.size(); ++row) {
    const double swing = 1.0 - std::cos(omega * 0.25 * static_cast<double>(row));
    EXPECT_NEAR(played.force[row], rigid + sloshing * swing, 0.05);
    EXPECT_NEAR(played.outputs[row], -swing / g, 1e-5);
  }
}

class EachTank : public ::testing::TestWithParam<NodeReader> {};

TEST_P(EachTank, FeelsItsBaseAndTheGroundAlike) {
  // The acceleration 0.3 t is one that both a cubic path and a linear record hold exactly.
  const History on_ground = shaken(0.05, 3.0, [](double t) { return 0.3 * t; });
  History carried = shaken(0.05, 3.0, [](double) { return 0.0; });
  for (std::size_t row = 0; row < carried.steps(); ++row) {
    const double t = 0.05 * static_cast<double>(row);
    carried.motion.displacement[row] = 0.05 * t * t * t;
    carried.motion.velocity[row] = 0.15 * t * t;
    carried.motion.acceleration[row] = 0.3 * t;
  }
  EXPECT_LT(
      measure_error(play(GetParam(), tank, carried).force, play(GetParam(), tank, on_ground).force)
          .relative_rmse,
      1e-10);
}

TEST_P(EachTank, KeepsNoTraceOfATrialOrOfAnEarlierHistory) {
  Driven plain(GetParam(), tank);
  Driven tried(GetParam(), tank);
  tried.node->play(at_resonance(0.5));
  tried.node->reset();
  for (int i = 0; i < 300; ++i) {
    plain.aim_at_sine(i, 0.1, 2.7);
    const double force = plain.take().force[0];
    tried.aim_at_sine(i, 0.1, 2.7);
    ASSERT_EQ(tried.ask().force[0], force);
    tried.aim_at_sine(i, 0.11, 2.7);
    tried.ask();
    tried.node->commit(plain.command.motion);
  }
}

TEST_P(EachTank, DeclaresTheDerivativesOfAStep) {
  Driven driven(GetParam(), tank, 0.02);
  driven.command.time_step = 0.02;
  const Matrices& step = driven.declared.step;
  driven.command.motion = {{1e-6}, {2e-4}, {-3e-5}};
  EXPECT_NEAR(driven.ask().force[0],
              1e-6 * entry(step.stiffness) + 2e-4 * entry(step.damping) - 3e-5 * entry(step.mass),
              1e-7);
  // Potential flow leaves 0.179 of the mass rigid; Housner has 0.191.
  EXPECT_NEAR(entry(step.mass), 180.0, 12.0);
}

TEST_P(EachTank, TiltsItsSurfaceAndWeighsItsMassInStatics) {
  Driven driven(GetParam(), tank);
  const double mass = entry(driven.declared.slow->mass);
  EXPECT_NEAR(mass, GetParam() == read_housner_tank_node ? 955.6416 : 1000.0, 1e-3);
  EXPECT_NEAR(driven.push({0.5}).force[0], 0.0, 1e-9);
  driven.command.gravity = {1.0, 0.0, -g};
  const Answer leaning = driven.push({0.5});
  EXPECT_NEAR(leaning.force[0], -mass, 1e-6);
  EXPECT_NEAR(leaning.outputs[0], 1.0 / g, 1e-12);
  driven.command.stage = Stage::dynamics;
  driven.command.time_step = 0.5;
  EXPECT_NEAR(driven.take().force[0], -mass, 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Tanks, EachTank,
                         ::testing::Values(read_sloshing_tank_node, read_housner_tank_node),
                         [](const auto& info) { return info.index == 0 ? "Sloshing" : "Housner"; });

TEST(TankFile, TakesItsMassFromItsWidthInTheFilesUnits) {
  const Driven driven(
      read_sloshing_tank_node,
      "units = { length = 'mm' }\nlength = 2000\ndepth = 330\nwidth = 500\ndof = 'uy'");
  EXPECT_NEAR(driven.node->describe().own_mass[1], 330.0, 1e-6);
}

TEST(TankFile, RefusesWhatTheModelCannotBe) {
  EXPECT_THAT(refusal(read_sloshing_tank_node, "length = 2\ndepth = 0.3"), HasSubstr("mass"));
  EXPECT_THAT(refusal(read_sloshing_tank_node, "length = 2\ndepth = 1\nmass = 1"),
              HasSubstr("housner-tank"));
  EXPECT_THAT(refusal(read_housner_tank_node, tank + "dof = 'rz'"), HasSubstr("horizontal"));
  EXPECT_THAT(refusal(read_housner_tank_node, tank + "damping_ratio = 5"), HasSubstr("write 0.05"));
}

}  // namespace
}  // namespace seam::testing
