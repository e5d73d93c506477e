#include "core/dynamics/cholesky.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/dynamics/softened_solver.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/signals/random.hpp"

namespace seam::testing {
namespace {

/// A row for each spring, which joins two DOFs at random.
SparseMatrix random_springs(int count, int size, Random& random) {
  std::vector<SparseMatrix::Entry> entries;
  for (int i = 0; i < 2 * count; ++i) {
    entries.push_back({i / 2, static_cast<int>(random.index(size)), random.normal()});
  }
  return {static_cast<std::size_t>(count), static_cast<std::size_t>(size), std::move(entries)};
}

SparseMatrix identity(std::size_t size) { return SparseMatrix::diagonal(Vector(size, 1.0)); }

/// Whether `solve` undoes a product with `matrix`. These matrices are well conditioned.
template <typename Solve>
bool undoes_product(const SparseMatrix& matrix, Random& random, Solve solve) {
  Vector x(matrix.rows());
  for (double& value : x) value = random.normal();
  Vector values(x.size());
  matrix.multiply(x, values);
  solve(values);
  add_scaled(-1.0, x, values);
  return all_finite(values) && largest_magnitude(values) < 1e-10;
}

RC_GTEST_PROP(Cholesky, SolvesAnyPatternAndKnowsAnIndefiniteMatrix, (std::uint32_t seed)) {
  Random random(seed);
  const int size = *rc::gen::inRange(1, 250);
  const SparseMatrix springs = random_springs(size * *rc::gen::inRange(0, 10), size, random);
  const SparseMatrix matrix = springs.transposed() * springs + identity(size);
  Cholesky factors(matrix);
  RC_ASSERT(factors.factor(matrix));
  RC_ASSERT(undoes_product(matrix, random, [&](Vector& values) {
    Vector halfway(values.size());
    factors.solve_lower(values, halfway);
    factors.solve_upper(halfway, values);
  }));
  RC_ASSERT(!is_positive_definite(matrix + -1.001 * matrix.diagonal()[0] * identity(size)));
}

RC_GTEST_PROP(LinearSolver, SolvesWhenSomeUnknownsAppearInOneEquationAlone, (std::uint32_t seed)) {
  Random random(seed);
  const SparseMatrix springs = random_springs(90, 30, random);
  Vector is_shared(30);
  for (double& value : is_shared) value = random.normal() > 0.0 ? 1.0 : 0.0;
  const SparseMatrix matrix =
      springs.transposed() * springs * SparseMatrix::diagonal(is_shared) + identity(30);
  RC_ASSERT(undoes_product(matrix, random,
                           [&](Vector& values) { LinearSolver::factor(matrix)->solve(values); }));
}

TEST(SoftenedSolver, SolvesWithTheTangentAndKnowsAMechanism) {
  // Three unit springs in a row, from the ground.
  const SparseMatrix springs(3, 3,
                             {{0, 0, 1.0}, {1, 0, -1.0}, {1, 1, 1.0}, {2, 1, -1.0}, {2, 2, 1.0}});
  const auto whole = LinearSolver::factor(springs.transposed() * springs);
  SoftenedSolver solver(*whole, springs, springs);
  EXPECT_EQ(solver.soften({0.5, 0.0, 0.9}), SoftenedSolver::Change::some);
  EXPECT_EQ(solver.soften({0.5, 0.0, 0.9}), SoftenedSolver::Change::none);
  Vector pulled = {0.0, 0.0, 1.0};
  solver.solve(pulled);
  EXPECT_NEAR(pulled[1], 2.0 + 1.0, 1e-12);
  EXPECT_NEAR(pulled[2], 2.0 + 1.0 + 10.0, 1e-12);
  EXPECT_EQ(solver.soften({0.0, 1.0, 0.0}), SoftenedSolver::Change::unusable);
}

}  // namespace
}  // namespace seam::testing
