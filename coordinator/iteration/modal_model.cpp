#include "coordinator/iteration/modal_model.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "coordinator/iteration/least_squares.hpp"

namespace seam {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index most_modes = 6;
constexpr Index most_directions = 6;
constexpr Index most_samples = 1 << 15;
constexpr double weight_by_age = 0.7;
constexpr double good_enough = 1e-6;

/// A mode of unit mass, stepped by the trapezoidal rule.
class Oscillator {
 public:
  Oscillator(double frequency, double damping_ratio, double step)
      : stiffness_(frequency * frequency),
        damping_(2.0 * damping_ratio * frequency),
        step_(step),
        yield_(1.0 / (1.0 + 0.5 * step * damping_ + 0.25 * step * step * stiffness_)) {}

  /// The acceleration that a step's load of 1 adds.
  double yield() const { return yield_; }
  /// A step under no load.
  void coast() {
    u += step_ * (v + 0.25 * step_ * a);
    v += 0.5 * step_ * a;
    a = 0.0;
    load(-damping_ * v - stiffness_ * u);
  }
  /// Adds a load to the last step.
  void load(double force) {
    const double gained = yield_ * force;
    a += gained;
    v += 0.5 * step_ * gained;
    u += 0.25 * step_ * step_ * gained;
  }

  double u = 0.0;
  double v = 0.0;
  double a = 0.0;

 private:
  double stiffness_;
  double damping_;
  double step_;
  double yield_;
};

/// Fits modes to changes of velocity, in the few directions in which the DOFs mostly move. A mode's
/// parameters are the logarithms of its frequency and damping ratio, and its shape.
class ModalFit {
 public:
  ModalFit(const std::vector<const Pass*>& passes, const Vector& work, double step);

  std::vector<ModalModel::Mode> modes() const;

 private:
  Index directions() const { return basis_.cols(); }
  Index width() const { return 2 + directions(); }
  MatrixXd velocities(double log_frequency, double log_ratio, const MatrixXd& loads) const;
  void evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const;
  VectorXd best_new_mode(const VectorXd& parameters) const;
  double minimise(VectorXd& parameters) const;

  double step_ = 0.0;
  Index count_ = 0;  // The samples of one difference; the differences lie one under another.
  MatrixXd basis_;
  MatrixXd loads_;
  MatrixXd velocities_;
};

ModalFit::ModalFit(const std::vector<const Pass*>& passes, const Vector& work, double step) {
  const Pass& newest = *passes.back();
  std::size_t stride = newest.front().applied.size();
  for (const Trace& trace : newest) stride = std::min(stride, stride_for(trace.motion.velocity));
  step_ = step * static_cast<double>(stride);
  count_ = std::min(most_samples, static_cast<Index>(newest.front().applied.size() / stride));
  const Index differences = std::ssize(passes) - 1;
  MatrixXd loads(count_ * differences, std::ssize(newest));
  MatrixXd velocities(loads.rows(), loads.cols());
  for (Index i = 0; i < differences; ++i) {
    auto load = loads.middleRows(i * count_, count_);
    auto velocity = velocities.middleRows(i * count_, count_);
    const auto sample = [&](const Vector& signal) {
      return block_means(signal, 0, stride, count_);
    };
    for (Index dof = 0; dof < loads.cols(); ++dof) {
      const Trace& earlier = (*passes[i])[dof];
      const Trace& later = (*passes[i + 1])[dof];
      load.col(dof) = work[dof] * (sample(earlier.applied) - sample(later.applied));
      velocity.col(dof) = sample(later.motion.velocity) - sample(earlier.motion.velocity);
    }
    const double size = velocity.norm();
    const double weight = size > 0.0 ? std::pow(weight_by_age, differences - 1 - i) / size : 0.0;
    load *= weight;
    velocity *= weight;
  }
  const Eigen::SelfAdjointEigenSolver<MatrixXd> spread(velocities.transpose() * velocities);
  const Index rank = (spread.eigenvalues().array() > 1e-8).count();
  basis_ = spread.eigenvectors().rightCols(std::min(rank, most_directions));
  loads_ = loads * basis_;
  velocities_ = velocities * basis_;
}

MatrixXd ModalFit::velocities(double log_frequency, double log_ratio, const MatrixXd& loads) const {
  MatrixXd result(loads.rows(), loads.cols());
  const Oscillator at_rest(std::exp(log_frequency), std::exp(log_ratio), step_);
  for (Index first = 0; first < loads.size(); first += count_) {
    Oscillator mode = at_rest;
    for (Index i = first; i < first + count_; ++i) {
      mode.coast();
      mode.load(loads(i));
      result(i) = mode.v;
    }
  }
  return result;
}

void ModalFit::evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const {
  constexpr double nudge = 1e-6;
  misfit = -velocities_.reshaped();
  slopes.resize(misfit.size(), parameters.size());
  for (Index first = 0; first < parameters.size(); first += width()) {
    const double frequency = parameters[first];
    const double ratio = parameters[first + 1];
    const VectorXd shape = parameters.segment(first + 2, directions());
    const auto at_dofs = [&](const VectorXd& modal) -> VectorXd {
      return (modal * shape.transpose()).eval().reshaped();
    };
    const MatrixXd by_direction = velocities(frequency, ratio, loads_);
    const VectorXd modal = by_direction * shape;
    const MatrixXd load = loads_ * shape;
    misfit += at_dofs(modal);
    slopes.col(first) = at_dofs(velocities(frequency + nudge, ratio, load) - modal) / nudge;
    slopes.col(first + 1) = at_dofs(velocities(frequency, ratio + nudge, load) - modal) / nudge;
    for (Index i = 0; i < directions(); ++i) {
      slopes.col(first + 2 + i) = at_dofs(by_direction.col(i));
      slopes.col(first + 2 + i).segment(i * modal.size(), modal.size()) += modal;
    }
  }
}

/// Of a range of frequencies, the one that explains most of what is left; empty if none does.
VectorXd ModalFit::best_new_mode(const VectorXd& parameters) const {
  VectorXd misfit;
  MatrixXd slopes;
  evaluate(parameters, misfit, slopes);
  const MatrixXd left = -misfit.reshaped(velocities_.rows(), directions());
  const double ratio = std::log(0.04);
  VectorXd best;
  double most_explained = 0.0;
  for (int i = 0; i < 100; ++i) {
    const double frequency = std::log(4.0 / step_) - 0.07 * i;
    const MatrixXd by_direction = velocities(frequency, ratio, loads_);
    const MatrixXd overlaps = left.transpose() * by_direction;
    const Eigen::SelfAdjointEigenSolver<MatrixXd> shapes(overlaps + overlaps.transpose());
    const VectorXd shape = shapes.eigenvectors().rightCols(1);
    const double overlap = shape.dot(overlaps * shape);
    const double gain = overlap / (by_direction * shape).squaredNorm();
    if (!(gain > 0.0 && gain * overlap > most_explained)) continue;
    most_explained = gain * overlap;
    best.resize(width());
    best << frequency, ratio, std::sqrt(gain) * shape;
  }
  return best;
}

double ModalFit::minimise(VectorXd& parameters) const {
  const Index modes = parameters.size() / width();
  const auto for_each_mode = [&](double frequency, double ratio, double shape) -> VectorXd {
    VectorXd one = VectorXd::Constant(width(), shape);
    one.head(2) << frequency, ratio;
    return one.replicate(modes, 1);
  };
  const LeastSquares problem{[this](const VectorXd& trial, VectorXd& misfit, MatrixXd& slopes) {
                               evaluate(trial, misfit, slopes);
                             },
                             for_each_mode(std::log(1e-4 / step_), std::log(1e-4), -HUGE_VAL),
                             for_each_mode(std::log(100.0 / step_), std::log(10.0), HUGE_VAL),
                             for_each_mode(0.2, 1.0, HUGE_VAL)};
  return problem.minimise(parameters);
}

std::vector<ModalModel::Mode> ModalFit::modes() const {
  VectorXd parameters;
  double cost = velocities_.squaredNorm();
  while (cost > good_enough && parameters.size() < most_modes * width()) {
    const VectorXd mode = best_new_mode(parameters);
    if (mode.size() == 0) break;
    VectorXd trial(parameters.size() + width());
    trial.head(parameters.size()) = parameters;
    trial.tail(width()) = mode;
    const double trial_cost = minimise(trial);
    if (!(trial_cost < worthwhile_share * cost)) break;
    cost = trial_cost;
    parameters = trial;
  }
  std::vector<ModalModel::Mode> modes;
  for (Index first = 0; first < parameters.size(); first += width()) {
    const VectorXd shape = basis_ * parameters.segment(first + 2, directions());
    modes.push_back({std::exp(parameters[first]), std::exp(parameters[first + 1]),
                     Vector(shape.begin(), shape.end())});
  }
  return modes;
}

/// The modes of a model, in motion.
class ModalRun {
 public:
  ModalRun(const std::vector<ModalModel::Mode>& modes, const Vector& work, double step)
      : shapes_(std::ssize(work), std::ssize(modes)), loads_(std::ssize(modes), std::ssize(work)) {
    for (const ModalModel::Mode& mode : modes) {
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

ModalModel::ModalModel(const std::vector<const Pass*>& passes, Vector work, double step)
    : work_(std::move(work)), step_(step) {
  if (passes.size() > 1) modes_ = ModalFit(passes, work_, step).modes();
}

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

std::vector<Vector> ModalModel::join(const std::vector<Motion>& unloaded,
                                     const std::vector<Twin>& twins,
                                     std::vector<Vector> extra) const {
  const Index dofs = std::ssize(extra);
  ModalRun modes(modes_, work_, step_);
  std::vector<Twin::Run> runs(twins.begin(), twins.end());
  const MatrixXd settling =
      (MatrixXd::Identity(dofs, dofs) - apparent_mass(runs, dofs, step_) * modes.accelerance())
          .inverse();
  Motion motion;
  Vector coasting_force(dofs);
  Vector force(dofs);
  for (std::size_t step = 0; step < extra.front().size(); ++step) {
    const auto for_each_twin = [&](auto visit) {
      for (std::size_t i = 0, first = 0; i < twins.size(); first += twins[i++].dofs()) {
        for (const auto quantity : motion_quantities) (motion.*quantity).clear();
        for (std::size_t dof = first; dof < first + twins[i].dofs(); ++dof) {
          const std::array caused = modes.motion_at(dof);
          for (std::size_t j = 0; j < caused.size(); ++j) {
            const auto quantity = motion_quantities[j];
            (motion.*quantity).push_back((unloaded[dof].*quantity)[step] + caused[j]);
          }
        }
        visit(runs[i], std::span(coasting_force).subspan(first, twins[i].dofs()));
      }
    };
    modes.coast();
    for (Index dof = 0; dof < dofs; ++dof) coasting_force[dof] = extra[dof][step];
    for_each_twin([&](Twin::Run& run, std::span<double> own) { run.add_force(motion, own); });
    Eigen::Map<VectorXd>(force.data(), dofs).noalias() = settling * as_eigen(coasting_force);
    modes.apply(force);
    for_each_twin([&](Twin::Run& run, std::span<double>) { run.commit(motion); });
    for (Index dof = 0; dof < dofs; ++dof) extra[dof][step] = force[dof];
  }
  return extra;
}

}  // namespace seam
