#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/consistent_units.hpp"
#include "core/signals/record.hpp"
#include "core/substructure.hpp"

namespace seam::openfresco {

/// What a substructure needs and the protocol does not carry.
struct ElementOptions {
  ConsistentUnits units;  ///< The client's.
  std::optional<double> step;
  Vector inputs;
  std::optional<Record> record;
  Dof direction = Dof::ux;  ///< Of the record.
};

/// A substructure as an element of another program's analysis. That program sets trials and asks
/// about them in any order, never says which trial is the last, and adds C v + M a to the force by
/// itself. All is in SI. After any Error, only `stop` may be called.
class Element {
 public:
  /// `options` must outlive this.
  Element(SubstructureFactory factory, const ElementOptions& options);

  const std::vector<Dof>& dofs() const { return dofs_; }

  /// Asks the substructure nothing yet. Throws Error (safety) if it cannot revert, and has already
  /// moved elsewhere in this step.
  void set_trial(const Motion& motion, double time);
  void commit();

  /// Less what the client adds. NaN if the trial is not finite.
  const Vector& force();
  /// What the substructure measured, or else the trial.
  const Motion& motion();
  double time() const { return trial_.time; }
  const SparseMatrix& initial_stiffness();
  const SparseMatrix& tangent_stiffness();
  /// A client asks for this in every dynamic step and in no static one, which tells them apart.
  const SparseMatrix& damping();
  const SparseMatrix& mass();

  std::int64_t commits() const { return commits_; }
  Remarks stop() { return node_->stop(); }

 private:
  struct Instant {
    Motion motion;
    double time = 0.0;  ///< The client's, which in statics is a load factor.
    Stage stage = Stage::statics;

    bool operator==(const Instant&) const = default;
  };

  bool can_revert() const { return node_->describe().can_revert; }
  double time_step() const;
  void start();
  void start_node(double step);
  void begin_dynamics();
  void evaluate(bool final);
  void ask(const Instant& instant, double time_step, bool final);
  void commit_node(const Instant& instant);

  SubstructureFactory factory_;
  const ElementOptions& options_;
  std::unique_ptr<Substructure> node_;
  std::vector<Dof> dofs_;
  std::optional<Setup> setup_;
  Declaration declared_;
  std::optional<SparseMatrix> mass_;  // A client asks once, and keeps it.

  Instant committed_;
  Instant trial_;
  bool is_step_open_ = false;
  std::optional<Instant> evaluated_;     // The trial that the substructure last answered.
  std::optional<double> start_time_;     // Of the dynamic stage, by the client's clock.
  std::vector<Instant> static_commits_;  // Until then.
  std::int64_t commits_ = 0;
  bool wants_tangent_ = false;
  bool offers_tangent_ = true;

  Command command_;
  Answer answer_;
  Answer committed_answer_;
  Vector scratch_;
  Vector not_a_force_;
};

}  // namespace seam::openfresco
