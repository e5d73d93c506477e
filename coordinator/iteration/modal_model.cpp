#include "coordinator/iteration/modal_model.hpp"

#include <Eigen/LU>

#include "coordinator/iteration/least_squares.hpp"
#include "coordinator/iteration/oscillator.hpp"

namespace seam {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The modes of a model, in motion.
class ModalRun {
 public:
  ModalRun(const std::vector<FittedMode>& modes, const Vector& work, double step)
      : shapes_(std::ssize(work), std::ssize(modes)), loads_(std::ssize(modes), std::ssize(work)) {
    for (const FittedMode& mode : modes) {
      const Index column = std::ssize(oscillators_);
      shapes_.col(column) = as_eigen(mode.shape);
      loads_.row(column) = -shapes_.col(column).cwiseProduct(as_eigen(work));
      oscillators_.emplace_back(mode.frequency, mode.damping_ratio, step);
    }
  }

  void coast() {
    for (Oscillator& mode : oscillators_) mode.coast();
  }
  /// Adds a restoring force at the DOFs to the last step.
  void apply(const Vector& force) {
    for (Index i = 0; i < loads_.rows(); ++i)
      oscillators_[i].load(loads_.row(i).dot(as_eigen(force)));
  }
  /// The acceleration at the DOFs that `apply` adds, for each unit force.
  MatrixXd accelerance() const {
    MatrixXd modal = loads_;
    for (Index i = 0; i < modal.rows(); ++i) modal.row(i) *= oscillators_[i].yield();
    return shapes_ * modal;
  }
  std::array<double, 3> motion_at(std::size_t dof) const {
    std::array<double, 3> motion{};
    for (Index i = 0; i < shapes_.cols(); ++i) {
      const double share = shapes_(static_cast<Index>(dof), i);
      const Oscillator& mode = oscillators_[i];
      motion = {motion[0] + share * mode.u, motion[1] + share * mode.v, motion[2] + share * mode.a};
    }
    return motion;
  }

 private:
  MatrixXd shapes_;
  MatrixXd loads_;
  std::vector<Oscillator> oscillators_;
};

/// How the twins' force follows the acceleration within a trapezoidal step.
MatrixXd apparent_mass(const std::vector<Twin::Run>& runs, Index dofs, double step) {
  MatrixXd mass = MatrixXd::Zero(dofs, dofs);
  Index first = 0;
  for (const Twin::Run& run : runs) {
    const auto& [k, c, m] = run.matrices();
    const SparseMatrix own = m + 0.5 * step * c + 0.25 * step * step * k;
    for (const auto& [row, column, value] : own.entries())
      mass(first + row, first + column) = value;
    first += static_cast<Index>(own.rows());
  }
  return mass;
}

}  // namespace

std::vector<Motion> ModalModel::unloaded_motion(const Pass& pass) const {
  std::vector<Motion> unloaded;
  for (const Trace& trace : pass) unloaded.push_back(trace.motion);
  ModalRun modes(modes_, work_, step_);
  Vector force(pass.size());
  for (std::size_t step = 0; step < pass.front().applied.size(); ++step) {
    for (std::size_t dof = 0; dof < pass.size(); ++dof) force[dof] = pass[dof].applied[step];
    modes.coast();
    modes.apply(force);
    for (std::size_t dof = 0; dof < pass.size(); ++dof) {
      const std::array caused = modes.motion_at(dof);
      for (std::size_t i = 0; i < caused.size(); ++i)
        (unloaded[dof].*motion_quantities[i])[step] -= caused[i];
    }
  }
  return unloaded;
}

Pass ModalModel::join(const std::vector<Motion>& unloaded, const std::vector<Twin>& twins,
                      std::vector<Vector> extra) const {
  const Index dofs = std::ssize(extra);
  Pass pass;
  for (Index dof = 0; dof < dofs; ++dof) pass.push_back({std::move(extra[dof]), unloaded[dof]});
  ModalRun modes(modes_, work_, step_);
  std::vector<Twin::Run> runs(twins.begin(), twins.end());
  const MatrixXd settling =
      (MatrixXd::Identity(dofs, dofs) - apparent_mass(runs, dofs, step_) * modes.accelerance())
          .inverse();
  std::vector<Motion> motions;
  for (const Twin& twin : twins) motions.push_back(Motion::at_rest(twin.dofs()));
  Vector coasting_force(dofs);
  Vector force(dofs);
  for (std::size_t step = 0; step < pass.front().applied.size(); ++step) {
    const auto move_twins = [&] {
      for (std::size_t twin = 0, dof = 0; twin < twins.size(); ++twin) {
        for (std::size_t own = 0; own < twins[twin].dofs(); ++own, ++dof) {
          const std::array caused = modes.motion_at(dof);
          for (std::size_t i = 0; i < caused.size(); ++i) {
            const auto quantity = motion_quantities[i];
            (motions[twin].*quantity)[own] = (pass[dof].motion.*quantity)[step] =
                (unloaded[dof].*quantity)[step] + caused[i];
          }
        }
      }
    };
    modes.coast();
    move_twins();
    for (Index dof = 0; dof < dofs; ++dof) coasting_force[dof] = pass[dof].applied[step];
    for (std::size_t i = 0, first = 0; i < twins.size(); first += twins[i++].dofs())
      runs[i].add_force(motions[i], std::span(coasting_force).subspan(first, twins[i].dofs()));
    Eigen::Map<VectorXd>(force.data(), dofs).noalias() = settling * as_eigen(coasting_force);
    modes.apply(force);
    move_twins();
    for (std::size_t i = 0; i < twins.size(); ++i) runs[i].commit(motions[i]);
    for (Index dof = 0; dof < dofs; ++dof) pass[dof].applied[step] = force[dof];
  }
  return pass;
}

}  // namespace seam
