#include "coordinator/iteration/twin.hpp"

#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "coordinator/iteration/blend.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/linear_stub.hpp"

namespace seam::testing {
namespace {

constexpr double step = 0.01;
constexpr std::size_t steps = 600;

/// amplitude (1 - cos(omega t)), which starts at rest.
Trace swing(double amplitude, double omega) {
  Trace trace{Vector(steps), Motion::at_rest(steps), Vector(steps)};
  for (std::size_t i = 0; i < steps; ++i) {
    const double angle = omega * step * static_cast<double>(i);
    trace.motion.displacement[i] = amplitude * (1 - std::cos(angle));
    trace.motion.velocity[i] = amplitude * omega * std::sin(angle);
    trace.motion.acceleration[i] = amplitude * omega * omega * std::cos(angle);
  }
  return trace;
}

/// The closed form for an undamped mass on a spring whose base swings.
Trace tuned_mass_under(double mass, double own_omega, double amplitude, double omega) {
  Trace trace = swing(amplitude, omega);
  const double gain = mass * amplitude / (1 / (omega * omega) - 1 / (own_omega * own_omega));
  for (std::size_t i = 0; i < steps; ++i) {
    const double time = step * static_cast<double>(i);
    trace.answered[i] = gain * (std::cos(omega * time) - std::cos(own_omega * time));
  }
  return trace;
}

RC_GTEST_PROP(Twin, ForetellsATunedMassUnderAnotherMotion, ()) {
  const double mass = std::pow(10.0, *rc::gen::inRange(-1, 7));
  const double own_omega = *rc::gen::inRange(30, 60) / 10.0;
  Twin twin({}, {Vector{}}, step);
  const Pass seen = {tuned_mass_under(mass, own_omega, 0.1, 2.0)};
  const Pass seen_next = {tuned_mass_under(mass, own_omega, 0.1, 7.0)};
  twin.fit({seen, seen_next});
  const Pass unseen = {tuned_mass_under(mass, own_omega, 0.05, 2.5)};
  // A twin's least damping, 0.1%, takes up to 4% from the free swing by the end.
  RC_ASSERT(measure_error(twin.play(unseen)[0], unseen[0].answered).relative_rmse < 0.05);
}

TEST(Twin, BeginsAsTheDeclaredMatrices) {
  const Declaration declared{
      {matrix({{5, -2}, {-2, 2}}), matrix({{0.5, -0.2}, {-0.2, 0.2}}), matrix({{1, 0}, {0, 3}})}};
  const Twin twin(declared, {Vector(steps, 4.0), Vector(steps, 4.0)}, step);
  const Pass pass = {swing(1, 2), swing(3, 5)};
  const auto& [u, v, a] = pass[1].motion;
  const Motion& below = pass[0].motion;
  const std::size_t i = 123;
  EXPECT_NEAR(
      twin.play(pass)[1][i],
      2 * (u[i] - below.displacement[i]) + 0.2 * (v[i] - below.velocity[i]) + 3 * (a[i] + 4),
      1e-10);
}

TEST(Twin, NeverFeedsEnergyEvenIfTheSubstructureDoes) {
  Pass pass = {swing(0.1, 4.0)};
  for (std::size_t i = 0; i < steps; ++i) pass[0].answered[i] = -50 * pass[0].motion.velocity[i];
  Twin twin({}, {Vector{}}, step);
  twin.fit({pass});
  const Vector force = twin.play(pass)[0];
  double work = 0.0;
  for (std::size_t i = 0; i < steps; ++i) work += force[i] * pass[0].motion.velocity[i] * step;
  // The substructure itself does -24 J.
  EXPECT_GT(work, -0.01);
}

TEST(Blend, FollowsWhicheverPassIsBetterAtTheTime) {
  const auto pass_with = [](double early_residual, double late_residual) {
    Pass pass = {{Vector(steps, 1 - early_residual), {}, Vector(steps, 1.0)}};
    std::fill(pass[0].applied.begin() + steps / 2, pass[0].applied.end(), 1 - late_residual);
    return pass;
  };
  const Pass older = pass_with(1e-2, 0);
  const Pass newer = pass_with(0, 1);
  Vector share_of_older;
  Blend({&older, &newer}).add(0, Vector(steps, 1.0), share_of_older);
  EXPECT_NEAR(share_of_older[10], 0.0, 1e-6);
  // An older pass is held back by a tenth of the newest one's square.
  EXPECT_NEAR(share_of_older.back(), 1 / 1.1, 1e-3);
}

}  // namespace
}  // namespace seam::testing
