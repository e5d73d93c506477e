#include <cmath>
#include <numbers>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/dynamics/anderson.hpp"
#include "core/dynamics/linear_solver.hpp"
#include "core/dynamics/modes.hpp"
#include "core/dynamics/scheme.hpp"
#include "core/dynamics/vectors.hpp"
#include "tests/support/linear_stub.hpp"

namespace seam::testing {
namespace {

Vector any_vector(std::size_t size) {
  Vector values(size);
  for (double& value : values)
    value = *rc::gen::resize(100, rc::gen::inRange(-1000, 1000)) / 1000.0;
  return values;
}

/// Sparse, with a diagonal that dominates.
SparseMatrix any_regular_matrix(int size, bool symmetric) {
  std::vector<SparseMatrix::Entry> entries;
  for (const double value : any_vector(3 * size)) {
    const int row = *rc::gen::resize(100, rc::gen::inRange(0, size));
    const int column = *rc::gen::resize(100, rc::gen::inRange(0, size));
    entries.insert(entries.end(), {{row, column, value}, {row, row, 3.0}, {column, column, 3.0}});
    if (symmetric) entries.push_back({column, row, value});
  }
  return SparseMatrix(size, size, entries) + SparseMatrix::diagonal(Vector(size, 1.0));
}

/// Unit springs in a row, tied to the ground at one end or floating.
SparseMatrix chain(int size, bool grounded) {
  std::vector<SparseMatrix::Entry> entries = {{0, 0, grounded ? 1.0 : 0.0}};
  for (int i = 1; i < size; ++i) {
    entries.insert(entries.end(), {{i, i, 1}, {i - 1, i - 1, 1}, {i, i - 1, -1}, {i - 1, i, -1}});
  }
  return {static_cast<std::size_t>(size), static_cast<std::size_t>(size), entries};
}

/// Of the grounded chain with unit masses.
double chain_frequency(int size, int mode) {
  return 2.0 * std::sin(std::numbers::pi * (2 * mode - 1) / (2.0 * (2 * size + 1)));
}

RC_GTEST_PROP(SparseMatrix, AProductActsAsItsFactorsInTurn, ()) {
  const int size = *rc::gen::inRange(1, 12);
  const SparseMatrix left = any_regular_matrix(size, false);
  const SparseMatrix right = any_regular_matrix(size, false);
  const Vector x = any_vector(size);
  Vector middle(size);
  Vector gap(size);
  right.multiply(x, middle);
  left.multiply(middle, gap);
  (right.transposed() * left.transposed()).transposed().add_product(x, gap, -1.0);
  RC_ASSERT(largest_magnitude(gap) < 1e-10);
}

RC_GTEST_PROP(LinearSolver, UndoesAProduct, (bool symmetric)) {
  const int size = *rc::gen::inRange(1, 60);
  const SparseMatrix matrix = any_regular_matrix(size, symmetric);
  const Vector x = any_vector(size);
  Vector solved(size);
  matrix.multiply(x, solved);
  LinearSolver::factor(matrix)->solve(solved);
  add_scaled(-1.0, x, solved);
  RC_ASSERT(largest_magnitude(solved) < 1e-12);
}

TEST(LinearSolver, FindsAFloatingChainSingular) {
  EXPECT_EQ(LinearSolver::factor(0.1 * chain(3, false)), nullptr);
  EXPECT_EQ(LinearSolver::factor(0.1 * chain(300, false)), nullptr);
}

RC_GTEST_PROP(Anderson, SolvesALinearSystemInAsManyStepsAsItHasUnknowns, ()) {
  const int size = *rc::gen::inRange(1, 5);
  const SparseMatrix matrix = any_regular_matrix(size, true);
  const Vector right = any_vector(size);
  Anderson anderson(size, size);
  Vector x(size);
  Vector step;
  for (int i = 0; i < size + 3; ++i) {
    step = right;
    matrix.add_product(x, step, -1.0);
    for (double& value : step) value /= 10.0;
    anderson.improve(x, step);
    add_scaled(1.0, step, x);
  }
  RC_ASSERT(largest_magnitude(step) < 1e-6);
}

TEST(Modes, AreThoseOfAUniformShearBuilding) {
  for (const int size : {4, 1000}) {
    const auto modes =
        lowest_modes(chain(size, true), SparseMatrix::diagonal(Vector(size, 1.0)), 3);
    ASSERT_EQ(modes.size(), 3);
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(modes[i].frequency / chain_frequency(size, i + 1), 1, 1e-9);
  }
}

TEST(Modes, AllowDofsWithoutMassAndRigidMotion) {
  // Two unit masses, joined by two unit springs in series.
  const auto modes = lowest_modes(chain(3, false), SparseMatrix::diagonal(Vector{1, 0, 1}), 5);
  ASSERT_EQ(modes.size(), 2);
  EXPECT_EQ(modes[0].frequency, 0.0);
  EXPECT_NEAR(modes[1].frequency, 1.0, 1e-9);
}

TEST(Damping, GivesEachModeTheRatioAskedFor) {
  const SparseMatrix mass = SparseMatrix::diagonal(Vector{3, 2, 1});
  const auto modes = lowest_modes(chain(3, true), mass, 3);
  const SparseMatrix modal = modal_damping(mass, {modes[0], modes[2]}, {0.02, 0.07});
  EXPECT_NEAR(modes[1].damping_ratio(modal), 0.0, 1e-9);
  const Rayleigh factors = Rayleigh::through(modes[0].frequency, 0.02, modes[2].frequency, 0.07);
  for (const SparseMatrix& damping :
       {modal, factors.mass_factor * mass + factors.stiffness_factor * chain(3, true)}) {
    EXPECT_NEAR(modes[0].damping_ratio(damping), 0.02, 1e-9);
    EXPECT_NEAR(modes[2].damping_ratio(damping), 0.07, 1e-9);
  }
}

TEST(ExplicitStepLimit, IsTwoOverTheHighestFrequency) {
  EXPECT_NEAR(explicit_step_limit(chain(50, true), SparseMatrix::diagonal(Vector(50, 1.0))),
              2.0 / chain_frequency(50, 50), 1e-6);
}

}  // namespace
}  // namespace seam::testing
