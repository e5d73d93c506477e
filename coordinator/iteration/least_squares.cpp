#include "coordinator/iteration/least_squares.hpp"

#include <algorithm>
#include <numeric>

#include <Eigen/Cholesky>

namespace seam {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double first_caution = 2e-3;
constexpr int most_trials = 40;
constexpr double least_progress = 0.01;

/// The lower half of J' J. Most columns belong to terms that are not in use, and are zero.
MatrixXd products_of_columns(const MatrixXd& slopes) {
  MatrixXd products = MatrixXd::Zero(slopes.cols(), slopes.cols());
  for (Eigen::Index i = 0; i < slopes.cols(); ++i) {
    products(i, i) = slopes.col(i).squaredNorm();
    for (Eigen::Index j = 0; j < i && products(i, i) > 0.0; ++j) {
      if (products(j, j) > 0.0) products(i, j) = slopes.col(i).dot(slopes.col(j));
    }
  }
  return products;
}

}  // namespace

// A parameter that pushes against its bound, or has no effect, stays where it is.
VectorXd LeastSquares::step_from(const VectorXd& parameters, const Local& local,
                                 double caution) const {
  const auto& [cost, descent, curvature] = local;
  const Eigen::ArrayXd diagonal = curvature.diagonal();
  const auto is_held = (parameters.array() <= lower.array() && descent.array() <= 0.0) ||
                       (parameters.array() >= upper.array() && descent.array() >= 0.0) ||
                       diagonal <= 0.0;
  const VectorXd scale = is_held.select(0.0, diagonal.rsqrt());
  MatrixXd system = scale.asDiagonal() * curvature * scale.asDiagonal();
  system.diagonal().array() +=
      1e-12 + caution * (0.1 + 100.0 * cost * (scale.array() / reach.array()).square());
  const VectorXd step = scale.cwiseProduct(solve_symmetric(system, scale.cwiseProduct(descent)));
  return (parameters + step.cwiseMin(reach).cwiseMax(-reach)).cwiseMin(upper).cwiseMax(lower);
}

double LeastSquares::minimise(VectorXd& parameters) const {
  VectorXd misfit;
  MatrixXd slopes;
  const auto local = [&] {
    return Local{misfit.squaredNorm(), -slopes.transpose() * misfit, products_of_columns(slopes)};
  };
  evaluate(parameters, misfit, slopes);
  Local best = local();
  double caution = first_caution;
  for (int trials = 0, stalls = 0; trials < most_trials && stalls < 3 && caution < 1e3; ++trials) {
    const VectorXd trial = step_from(parameters, best, caution);
    evaluate(trial, misfit, slopes);
    if (const double cost = misfit.squaredNorm(); cost < best.cost) {
      stalls = cost > (1.0 - least_progress) * best.cost ? stalls + 1 : 0;
      parameters = trial;
      best = local();
      caution /= 5.0;
    } else {
      caution *= 10.0;
    }
  }
  return best.cost;
}

MatrixXd solve_symmetric(const MatrixXd& matrix, const MatrixXd& right) {
  return matrix.ldlt().solve(right);
}

std::size_t stride_for(std::span<const double> signal) {
  double size = 0.0;
  double change = 0.0;
  for (std::size_t i = 1; i < signal.size(); ++i) {
    size += (signal[i] - signal[0]) * (signal[i] - signal[0]);
    change += (signal[i] - signal[i - 1]) * (signal[i] - signal[i - 1]);
  }
  const double longest = static_cast<double>(signal.size()) / 100.0;
  const double stride = change > 0.0 ? sample_angle * std::sqrt(size / change) : longest;
  return static_cast<std::size_t>(std::max(1.0, std::min(stride, longest)));
}

VectorXd block_means(std::span<const double> signal, std::size_t first, std::size_t stride,
                     Eigen::Index count) {
  VectorXd means(count);
  const double* block = signal.data() + first;
  for (double& mean : means) {
    mean = std::accumulate(block, block + stride, 0.0) / static_cast<double>(stride);
    block += stride;
  }
  return means;
}

}  // namespace seam
