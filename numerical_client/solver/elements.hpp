#pragma once

#include <memory>

#include "numerical_client/solver/model.hpp"

namespace seam::solver {

/// Answers a Model's force at all its DOFs, and solves for none. Without inner DOFs, it is the
/// whole substructure.
class Elements final : public LocalSubstructure {
 public:
  /// The points of `description` hold all the DOFs. It has the model's outputs, or none.
  Elements(std::shared_ptr<const Model> model, Description description);

  Declaration start(const Setup&) override { return {model_->at_rest()}; }
  void commit(const Motion& motion) override;
  void reset() override;
  Remarks stop() override { return model_->remarks; }

  /// The committed state, which a caller may copy and put back.
  std::vector<Law::State>& springs() { return committed_; }
  /// The derivatives at `displacement`, which the springs have reached from the states `from`.
  Matrices tangent(const std::vector<Law::State>& from, const Vector& displacement) const;
  /// How much less stiff than at rest each spring is, at the last trial.
  const Vector& softening();
  /// At `motion`, which must be that of the last trial or commit.
  void find_outputs(const Motion& motion, const Vector3& ground_acceleration,
                    Vector& outputs) const;

 private:
  void respond(const Command& command, Answer& answer) override;
  /// After a trial of the same step, a spring that it left at the same deformation stays as it is.
  void deform(const Vector& displacement, bool follows_trial);
  void add_p_delta(const Vector& displacement, Vector& force);

  std::shared_ptr<const Model> model_;
  SparseMatrix spring_to_dofs_;
  SparseMatrix sway_to_dofs_;
  std::vector<Law::State> committed_;
  std::vector<Law::State> trial_;
  Vector deformations_;
  Vector spring_forces_;
  Vector softening_;
  Vector sways_;
  Vector sway_forces_;
};

}  // namespace seam::solver
