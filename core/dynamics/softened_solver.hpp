#pragma once

#include <vector>

#include "core/dynamics/linear_solver.hpp"

namespace seam {

/// Solves with A - L' diag(s) R, where A is factored already and few of the s matter: a structure
/// in which some springs have yielded. It takes two solves with A and one with a dense matrix over
/// those springs, by Woodbury's identity; see Hager (1989), SIAM Review 31(2), 221-239.
class SoftenedSolver final : public LinearSolver {
 public:
  /// L and R have a row for each spring, and R inverse(A) L' is symmetric. `whole` solves with A,
  /// and must outlive this.
  SoftenedSolver(LinearSolver& whole, const SparseMatrix& left, SparseMatrix right);

  enum class Change { none, some, unusable };
  /// Takes s. Until the next call, it is unusable if too many springs matter or they make a
  /// mechanism.
  Change soften(const Vector& softening);
  void solve(std::span<double> values) override;

 private:
  const Vector& flexibility(std::size_t spring);
  bool factor_softened();

  LinearSolver& whole_;
  SparseMatrix to_unknowns_;
  SparseMatrix right_;
  std::vector<Vector> flexibilities_;  // The columns of R inverse(A) L' that were needed so far.
  std::vector<std::pair<std::size_t, double>> softened_;
  std::vector<std::pair<std::size_t, double>> factored_;
  bool is_usable_ = true;
  Vector factors_;  // Cholesky's, of inverse(diag(s)) - R inverse(A) L' over the softened springs.
  Vector at_springs_;
  Vector at_softened_;
  Vector at_unknowns_;
};

}  // namespace seam
