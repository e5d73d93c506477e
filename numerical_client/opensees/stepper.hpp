#pragma once

#include "numerical_client/opensees/model.hpp"

namespace seam::opensees {

/// Moves a model's interface, one OpenSees analysis step at a time: by statics, or by the
/// average-acceleration rule. OpenSees commits every step; `undo` takes steps back.
///
/// Each DOF of the interface is pulled by a load against a very stiff spring, and the force is what
/// the spring leaves of that load. Unlike imposed displacements and their reactions, this works
/// under every constraint handler, counts what rigid links bring to the node, and does not make
/// OpenSees number its equations anew at each step.
class Stepper {
 public:
  /// In SI, and measured from where the script left the model.
  struct Target {
    Motion motion;
    Vector3 ground_acceleration{};
    double time_step = 0.0;  ///< 0 for statics.
  };

  struct State {
    Target target;
    Vector force;
    Vector force_change;  ///< In the last step, if that was dynamic.
    Vector shortfall;     ///< Of the displacement, since the springs are not rigid.
    Vector outputs;
    double analysis_step = -1.0;  ///< Which OpenSees' analysis is set up for.
    bool has_rates = false;
  };

  /// Attaches springs of the given stiffness, and lets the script's loads settle on them.
  Stepper(Interpreter& opensees, const NodeFile& file, const Model& model, Vector springs);

  const State& state() const { return state_; }
  const Vector& springs() const { return springs_; }
  /// The displacement that the script left at the interface.
  const Vector& origin() const { return origin_; }

  /// `dofs` are indices into a field.
  void allow_kicks(const std::vector<std::size_t>& dofs);
  /// Starts a step. `kick` is empty, or adds first to the velocities of those DOFs.
  void begin(const Target& target, std::span<const double> kick = {});
  /// Awaits it. If Newton's method fails, tries others and then shorter steps.
  void finish();
  void step(const Target& target) {
    begin(target);
    finish();
  }

  /// The field of displacements.
  Vector displacements();
  /// Sets the fields of velocity and acceleration.
  void set_rates(Vector velocities, const Vector& accelerations);

  /// What follows, until `undo`, leaves no trace. These nest.
  void mark();
  void undo();

 private:
  void attach_springs();
  void add_drives();
  Calls step_calls(bool is_dynamic) const;
  Calls analysis(double time_step) const;
  double expected_force(std::size_t dof) const;
  bool converged();
  void recover(const Target& target, int halvings);

  Interpreter& opensees_;
  const NodeFile& file_;
  const Model& model_;
  Vector springs_;
  Vector origin_;
  int shaken_axes_;
  int static_step_ = 0;
  int dynamic_step_ = 0;
  int kicked_step_ = 0;
  int read_displacements_ = 0;
  int write_rates_ = 0;

  State state_;
  std::vector<State> marks_;
  Target pending_;
  Vector slots_;
};

}  // namespace seam::opensees
