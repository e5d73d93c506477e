#pragma once

// For the source files that fit a model. It includes Eigen.

#include <functional>
#include <span>

#include <Eigen/Core>

#include "core/sparse_matrix.hpp"

namespace seam {

/// Never sum over this with Eigen, whose order would follow the address and so differ between an
/// unbroken and a resumed iteration.
inline Eigen::Map<const Eigen::VectorXd> as_eigen(const Vector& values) {
  return {values.data(), std::ssize(values)};
}

/// A misfit to make small, by parameters within bounds.
struct LeastSquares {
  /// Fills the misfit, and its derivative by each parameter, a column each.
  std::function<void(const Eigen::VectorXd& parameters, Eigen::VectorXd& misfit,
                     Eigen::MatrixXd& slopes)>
      evaluate;
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  /// About how far each parameter may move at once; infinite where the misfit is linear in it.
  Eigen::VectorXd reach;

  /// Improves `parameters` by the method of Levenberg and Marquardt, until the sum of squares
  /// hardly falls. Returns that sum.
  double minimise(Eigen::VectorXd& parameters) const;

 private:
  /// The sum of squares near a point.
  struct Local {
    double cost;
    Eigen::VectorXd descent;
    Eigen::MatrixXd curvature;
  };

  Eigen::VectorXd step_from(const Eigen::VectorXd& parameters, const Local& local,
                            double caution) const;
};

/// A model takes on a new term only if that leaves less than this share of the sum of squares.
constexpr double worthwhile_share = 0.9;

/// Reads the lower half of `matrix`.
Eigen::MatrixXd solve_symmetric(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right);

/// A fit takes a sample for each such angle of its signal's RMS frequency: some sixty a period.
constexpr double sample_angle = 0.1;

/// How many steps can be averaged into one sample without blurring `signal`, at least 1.
std::size_t stride_for(std::span<const double> signal);
/// The means of `count` blocks of `stride` values, from `first` on.
Eigen::VectorXd block_means(std::span<const double> signal, std::size_t first, std::size_t stride,
                            Eigen::Index count);

}  // namespace seam
