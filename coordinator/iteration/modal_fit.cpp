#include "coordinator/iteration/modal_fit.hpp"

#include <Eigen/Eigenvalues>

#include "coordinator/iteration/least_squares.hpp"
#include "coordinator/iteration/oscillator.hpp"

namespace seam {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index most_modes = 6;
constexpr Index most_directions = 6;
constexpr std::size_t most_samples = 1 << 14;
/// Steps are averaged into samples only as far as leaves this many, since that blurs the modes.
constexpr std::size_t enough_samples = 1 << 11;
constexpr double weight_by_age = 0.7;
/// These two are of FittedModes::error.
constexpr double good_enough = 1e-4;
constexpr double most_error_of_one_pass = 0.3;

/// Pieces of history of one length, one under another, with a row for each sample.
struct Evidence {
  double step = 0.0;
  Index length = 0;
  MatrixXd loads;       ///< A column for each DOF.
  MatrixXd velocities;  ///< Likewise.
  MatrixXd drives;      ///< A column for each other cause of motion, whose strength is unknown.
};

/// Takes a pass's signals to samples, from the step `first` on.
class Sampler {
 public:
  Sampler(const Pass& pass, std::size_t first) : first_(first) {
    const std::size_t steps = pass.front().applied.size() - first;
    stride_ = std::max<std::size_t>(steps / enough_samples, 1);
    for (const Trace& trace : pass) stride_ = std::min(stride_, stride_for(trace.motion.velocity));
    count_ = static_cast<Index>(std::min(most_samples, steps / stride_));
  }

  VectorXd operator()(const Vector& signal) const {
    return block_means(signal, first_, stride_, count_);
  }
  Evidence of(const Pass& pass, const Vector& work, double step) const {
    Evidence piece{step * static_cast<double>(stride_), count_, MatrixXd(count_, pass.size()),
                   MatrixXd(count_, pass.size()), MatrixXd(count_, 0)};
    for (Index dof = 0; dof < std::ssize(pass); ++dof) {
      piece.loads.col(dof) = -work[dof] * (*this)(pass[dof].applied);
      piece.velocities.col(dof) = (*this)(pass[dof].motion.velocity);
    }
    return piece;
  }

 private:
  std::size_t first_;
  std::size_t stride_ = 1;
  Index count_ = 0;
};

/// Whatever else moves the structure is the same in each pass, and so drops out.
Evidence differences_of(const std::vector<const Pass*>& passes, const Vector& work, double step) {
  const Sampler sample(*passes.back(), 0);
  Evidence earlier = sample.of(*passes.front(), work, step);
  const Index length = earlier.length;
  const Index pieces = std::ssize(passes) - 1;
  Evidence all{earlier.step, length, MatrixXd(length * pieces, work.size()),
               MatrixXd(length * pieces, work.size()), MatrixXd(length * pieces, 0)};
  for (Index i = 0; i < pieces; ++i) {
    Evidence later = sample.of(*passes[i + 1], work, step);
    const double size = (later.velocities - earlier.velocities).norm();
    const double weight = size > 0.0 ? std::pow(weight_by_age, pieces - 1 - i) / size : 0.0;
    all.loads.middleRows(i * length, length) = weight * (later.loads - earlier.loads);
    all.velocities.middleRows(i * length, length) =
        weight * (later.velocities - earlier.velocities);
    earlier = std::move(later);
  }
  return all;
}

/// A blow and a steady load stand for the motion with which the half begins.
Evidence second_half_of(const Pass& pass, const std::vector<Vector>& ground, const Vector& work,
                        double step) {
  const Sampler sample(pass, pass.front().applied.size() / 2);
  Evidence half = sample.of(pass, work, step);
  half.drives.resize(half.length, 2 + std::ssize(ground));
  half.drives.col(0) = VectorXd::Unit(half.length, 0);
  half.drives.col(1).setOnes();
  for (Index i = 0; i < std::ssize(ground); ++i) half.drives.col(2 + i) = sample(ground[i]);
  if (const double size = half.velocities.norm(); size > 0.0) {
    half.loads /= size;
    half.velocities /= size;
  }
  return half;
}

/// The coefficients with which `columns`, of any sizes, come nearest to each of `targets`.
MatrixXd regress(const MatrixXd& columns, const MatrixXd& targets) {
  MatrixXd products = columns.transpose() * columns;
  products.diagonal() *= 1.0 + 1e-10;
  return solve_symmetric(products, columns.transpose() * targets);
}

/// Fits modes to the evidence, in the few directions in which the DOFs mostly move. A mode's
/// parameters are the logarithms of its frequency and damping ratio, its shape, and a gain for the
/// load on that shape and for each drive.
class ModalFit {
 public:
  explicit ModalFit(const Evidence& evidence);

  /// For a model that is run at `step`.
  FittedModes modes(double step) const;

 private:
  Index directions() const { return basis_.cols(); }
  Index gains() const { return causes_.cols() - directions() + 1; }
  Index width() const { return 2 + directions() + gains(); }
  MatrixXd respond(double log_frequency, double log_ratio, const MatrixXd& loads) const;
  MatrixXd by_gain(const MatrixXd& by_cause, const VectorXd& shape) const;
  void evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const;
  VectorXd best_new_mode(const VectorXd& parameters) const;
  double minimise(VectorXd& parameters) const;
  double effect_of_loads(const VectorXd& parameters) const;

  double step_;
  Index length_;
  MatrixXd basis_;
  MatrixXd causes_;  // The load in each direction, and then the drives.
  MatrixXd velocities_;
};

ModalFit::ModalFit(const Evidence& evidence) : step_(evidence.step), length_(evidence.length) {
  const MatrixXd& velocities = evidence.velocities;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> spread(velocities.transpose() * velocities);
  const Index rank = (spread.eigenvalues().array() > 1e-8).count();
  basis_ = spread.eigenvectors().rightCols(std::min(rank, most_directions));
  velocities_ = velocities * basis_;
  causes_.resize(velocities.rows(), directions() + evidence.drives.cols());
  causes_.leftCols(directions()) = evidence.loads * basis_;
  causes_.rightCols(evidence.drives.cols()) = evidence.drives;
  for (Index first = 0; first < velocities_.rows(); first += length_)
    velocities_.row(first).setZero();
}

// The first sample of a piece is left out, since a blow has done only half of its work by then.
MatrixXd ModalFit::respond(double log_frequency, double log_ratio, const MatrixXd& loads) const {
  MatrixXd result(loads.rows(), loads.cols());
  const Oscillator at_rest(std::exp(log_frequency), std::exp(log_ratio), step_);
  for (Index first = 0; first < loads.size(); first += length_) {
    Oscillator mode = at_rest;
    for (Index i = first; i < first + length_; ++i) {
      mode.coast();
      mode.load(loads(i));
      result(i) = mode.v;
    }
    result(first) = 0.0;
  }
  return result;
}

MatrixXd ModalFit::by_gain(const MatrixXd& by_cause, const VectorXd& shape) const {
  MatrixXd columns = by_cause.rightCols(gains());
  columns.col(0) = by_cause.leftCols(directions()) * shape;
  return columns;
}

void ModalFit::evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const {
  constexpr double nudge = 1e-7;
  misfit = -velocities_.reshaped();
  slopes.resize(misfit.size(), parameters.size());
  for (Index first = 0; first < parameters.size(); first += width()) {
    const double frequency = parameters[first];
    const double ratio = parameters[first + 1];
    const VectorXd shape = parameters.segment(first + 2, directions());
    const Index first_gain = first + 2 + directions();
    const VectorXd gain = parameters.segment(first_gain, gains());
    const auto at_dofs = [&](const VectorXd& modal) -> VectorXd {
      return (modal * shape.transpose()).eval().reshaped();
    };
    const MatrixXd by_cause = respond(frequency, ratio, causes_);
    const MatrixXd parts = by_gain(by_cause, shape);
    const VectorXd modal = parts * gain;
    const MatrixXd load = by_gain(causes_, shape) * gain;
    misfit += at_dofs(modal);
    slopes.col(first) = at_dofs(respond(frequency + nudge, ratio, load) - modal) / nudge;
    slopes.col(first + 1) = at_dofs(respond(frequency, ratio + nudge, load) - modal) / nudge;
    for (Index i = 0; i < directions(); ++i) {
      slopes.col(first + 2 + i) = at_dofs(gain[0] * by_cause.col(i));
      slopes.col(first + 2 + i).segment(i * modal.size(), modal.size()) += modal;
    }
    for (Index i = 0; i < gains(); ++i) slopes.col(first_gain + i) = at_dofs(parts.col(i));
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
    const MatrixXd by_cause = respond(frequency, ratio, causes_);
    const MatrixXd overlaps = left.transpose() * by_cause;
    const MatrixXd square = overlaps.leftCols(directions());
    const Eigen::SelfAdjointEigenSolver<MatrixXd> shapes(
        gains() > 1 ? MatrixXd(overlaps * regress(by_cause, left))
                    : MatrixXd(square + square.transpose()));
    const VectorXd shape = shapes.eigenvectors().rightCols(1);
    const MatrixXd parts = by_gain(by_cause, shape);
    VectorXd gain = regress(parts, left * shape);
    gain[0] = std::max(gain[0], 0.0);
    const VectorXd modal = parts * gain;
    const double explained = modal.dot(2.0 * left * shape - modal);
    if (!(explained > most_explained)) continue;
    most_explained = explained;
    best.resize(width());
    best << frequency, ratio, shape, gain;
  }
  return best;
}

double ModalFit::minimise(VectorXd& parameters) const {
  const Index modes = parameters.size() / width();
  const auto for_each_mode = [&](double frequency, double ratio, double load_gain,
                                 double rest) -> VectorXd {
    VectorXd one = VectorXd::Constant(width(), rest);
    one.head(2) << frequency, ratio;
    one[2 + directions()] = load_gain;
    return one.replicate(modes, 1);
  };
  VectorXd reach = for_each_mode(0.2, 1.0, HUGE_VAL, HUGE_VAL);
  // The gains give a mode its size, so a shape of one direction has nothing to change.
  for (Index first = 0; first < reach.size(); first += width())
    reach.segment(first + 2, directions()).setConstant(directions() > 1 ? 0.5 : 1e-12);
  const LeastSquares problem{
      [this](const VectorXd& trial, VectorXd& misfit, MatrixXd& slopes) {
        evaluate(trial, misfit, slopes);
      },
      for_each_mode(std::log(1e-4 / step_), std::log(1e-4), 0.0, -HUGE_VAL),
      for_each_mode(std::log(100.0 / step_), std::log(10.0), HUGE_VAL, HUGE_VAL), reach};
  return problem.minimise(parameters);
}

/// The sum of squares of the velocities that the modes put down to the loads.
double ModalFit::effect_of_loads(const VectorXd& parameters) const {
  MatrixXd effect = MatrixXd::Zero(velocities_.rows(), directions());
  for (Index first = 0; first < parameters.size(); first += width()) {
    const VectorXd shape = parameters.segment(first + 2, directions());
    const MatrixXd load =
        parameters[first + 2 + directions()] * causes_.leftCols(directions()) * shape;
    effect += respond(parameters[first], parameters[first + 1], load) * shape.transpose();
  }
  return effect.squaredNorm();
}

FittedModes ModalFit::modes(double step) const {
  FittedModes fitted;
  if (directions() == 0 || causes_.leftCols(directions()).isZero(0.0)) return fitted;
  VectorXd parameters;
  double cost = velocities_.squaredNorm();
  while (fitted.error > good_enough && parameters.size() < most_modes * width()) {
    const VectorXd mode = best_new_mode(parameters);
    if (mode.size() == 0) break;
    VectorXd trial(parameters.size() + width());
    trial.head(parameters.size()) = parameters;
    trial.tail(width()) = mode;
    const double trial_cost = minimise(trial);
    if (!(trial_cost < worthwhile_share * cost)) break;
    cost = trial_cost;
    parameters = trial;
    fitted.error = std::min(1.0, std::sqrt(cost / effect_of_loads(parameters)));
  }
  for (Index first = 0; first < parameters.size(); first += width()) {
    const VectorXd shape = std::sqrt(parameters[first + 2 + directions()]) * basis_ *
                           parameters.segment(first + 2, directions());
    // The trapezoidal rule lengthens a period, and the more so at the samples' longer step.
    const double angle = std::atan(std::exp(parameters[first]) * step_ / 2.0) * step / step_;
    fitted.modes.push_back({2.0 / step * std::tan(angle), std::exp(parameters[first + 1]),
                            Vector(shape.begin(), shape.end())});
  }
  return fitted;
}

}  // namespace

FittedModes fit_modes(const std::vector<const Pass*>& passes, const std::vector<Vector>& ground,
                      const Vector& work, double step) {
  if (passes.size() > 1) return ModalFit(differences_of(passes, work, step)).modes(step);
  FittedModes fitted = ModalFit(second_half_of(*passes.front(), ground, work, step)).modes(step);
  return fitted.error <= most_error_of_one_pass ? fitted : FittedModes{};
}

}  // namespace seam
