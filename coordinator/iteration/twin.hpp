#pragma once

#include <memory>
#include <span>

#include "coordinator/iteration/pass.hpp"

namespace seam {

/// A cheap model of a played substructure, fitted to what it has answered. It only speeds up the
/// iteration: whatever it gets wrong is iterated away, and the fixed point does not depend on it.
///
/// The substructure's DOFs are turned into coordinates that its declared stiffness does not couple,
/// such as storey drifts. Each coordinate has a spring, a dashpot, a mass, and the terms of
/// terms.hpp, all of them passive, so that a twin cannot feed energy to the structure.
class Twin {
 public:
  /// Begins as what `declared` says. `ground` is the acceleration along each DOF, a value a step,
  /// or empty where there is none.
  Twin(const Declaration& declared, std::vector<Vector> ground, double step);

  std::size_t dofs() const { return ground_.size(); }
  /// All that fitting changes, to be saved and restored.
  const Vector& parameters() const { return parameters_; }
  void restore(std::span<const double> saved) { parameters_.assign(saved.begin(), saved.end()); }
  /// Fits the newest of `passes`, and how each differs from the one before it. Each holds this
  /// substructure's traces alone.
  void fit(const std::vector<std::span<const Trace>>& passes);
  /// Its force at each DOF under the motion of `traces`.
  std::vector<Vector> play(std::span<const Trace> traces) const;

  /// One history of a twin, from rest. A step's force is exactly linear in that step's motion: the
  /// rest is foreseen from the step before, as in operator splitting. So any integrator applies
  /// the very force that `play` gives for the motion that came of it.
  class Run {
   public:
    /// `twin` must outlive this.
    explicit Run(const Twin& twin);
    Run(Run&&) noexcept;
    ~Run();

    const Matrices& matrices() const { return matrices_; }
    void add_force(const Motion& motion, std::span<double> force) const;
    void commit(const Motion& motion);

   private:
    class Coordinate;

    void foresee_inertia();

    const Twin& twin_;
    Matrices matrices_;
    std::vector<Coordinate> coordinates_;
    std::size_t step_ = 0;
    Vector foreseen_;
    Vector ground_;
    Motion own_;  // In the coordinates.
    Vector own_ground_;
    Vector own_force_;
  };

 private:
  std::vector<Vector> ground_;
  double step_;
  SparseMatrix rigid_mass_;   // As declared.
  SparseMatrix coordinates_;  // From the DOFs' motion.
  SparseMatrix to_dofs_;      // From the coordinates' forces.
  SparseMatrix from_dofs_;    // Its inverse.
  Vector parameters_;
};

}  // namespace seam
