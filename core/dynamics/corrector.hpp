#pragma once

#include <memory>
#include <optional>

#include "core/dynamics/anderson.hpp"
#include "core/dynamics/equation.hpp"
#include "core/dynamics/softened_solver.hpp"

namespace seam {

/// When an iteration has reached equilibrium.
struct Convergence {
  /// The largest out-of-balance force to accept, as a share of the largest force so far. While it
  /// still makes progress, the iteration goes on to a ten-thousandth of this.
  double tolerance = 1e-6;
  int most_iterations = 100;
};

/// Follows the residuals of one iteration, and says when to stop.
class ConvergenceTest {
 public:
  explicit ConvergenceTest(Convergence convergence) : convergence_(convergence) {}

  bool passes(double relative_residual);
  bool has_run_out() const { return trials_ >= convergence_.most_iterations; }
  int trials() const { return trials_; }

 private:
  Convergence convergence_;
  double least_residual_ = 1e300;
  int trials_ = 0;
  int trials_without_progress_ = 0;
};

/// Moves a guessed motion to equilibrium. Every integrator, static or dynamic, is a guess followed
/// by this. It solves, at the free DOFs,
///
///   (1 - alpha_m) I + alpha_m I' + (1 - alpha_f) F + alpha_f F' = 0,
///
/// where I is the inertia of M and of the declared mass, F is the rest of M a + C v + r - p, and a
/// prime marks the state that `begin` was given.
class Corrector {
 public:
  struct Rule {
    /// How each DOF's u, v and a follow its one unknown. A DOF with three zeros stays put.
    Motion gain;
    Matrices derivatives;  ///< Of the restoring force.
    double alpha_m = 0.0;
    double alpha_f = 0.0;
  };

  /// `equation` must outlive this.
  Corrector(const Equation& equation, Rule rule);

  /// If so, nothing else may be called.
  bool is_singular() const { return solver_ == nullptr; }

  /// Starts a step from `state`.
  void begin(const Loading& loading, State& state);
  /// Sends the state's motion to the structure, and takes its answer as the restoring force. No
  /// integrator reaches the structure in any other way.
  void ask_structure(State& state, bool final);
  /// Moves the displacement, and the restoring force with it by the declared stiffness.
  void shift_linearly(std::span<const double> displacement, State& state) const;
  /// Moves to the equilibrium that the declared derivatives predict, and asks nothing.
  void correct_linearly(State& state);
  /// Asks until equilibrium, and leaves the state at the last trial. Throws Error (numerical).
  void iterate(State& state, Convergence convergence);

  /// The largest out-of-balance force, as a share of the state's force scale, which it updates.
  double relative_residual(State& state);
  /// Throws the Error (numerical) for the residual last measured.
  [[noreturn]] void give_up(int trials) const;

 private:
  std::unique_ptr<LinearSolver> factor(const Matrices& derivatives) const;
  void find_residual(State& state);
  void find_step(LinearSolver& solver);
  /// The best solver for the last trial that needs no tangent.
  LinearSolver& standing_solver();
  void move(double share, Motion& motion) const;
  /// The residual's component along the step: below 0 while going on would still help.
  double slope() const;

  const Equation& equation_;
  Rule rule_;
  std::vector<int> balanced_;  // The free DOFs.
  std::vector<int> moving_;    // Those of them that have an unknown.
  SparseMatrix weighted_mass_;
  SparseMatrix carried_mass_;
  SparseMatrix force_gain_;  // How the restoring force follows the unknowns.
  Vector diagonal_stiffness_;
  std::unique_ptr<LinearSolver> solver_;
  std::optional<SoftenedSolver> softened_;
  std::optional<Anderson> anderson_;

  Command command_;
  const Answer* answer_ = nullptr;
  Vector carried_;
  Vector residual_;
  Vector step_;      // Over the moving DOFs.
  Vector unknowns_;  // Likewise.
};

}  // namespace seam
