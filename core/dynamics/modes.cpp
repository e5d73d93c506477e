#include "core/dynamics/modes.hpp"

#include <numbers>

#include <Eigen/Eigenvalues>
#include <Spectra/MatOp/SparseSymMatProd.h>
#include <Spectra/SymGEigsSolver.h>

#include "core/dynamics/cholesky.hpp"
#include "core/dynamics/eigen_view.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

constexpr Eigen::Index most_dense_rows = 200;

double quadratic_form(const SparseMatrix& matrix, const Vector& x) {
  Vector product(x.size());
  matrix.add_product(x, product);
  return dot(x, product);
}

/// A Cholesky factor, as Spectra calls it.
struct Triangles {
  using Scalar = double;

  Eigen::Index rows() const { return std::ssize(scratch); }
  void lower_triangular_solve(const double* x, double* y) const {
    factors.solve_lower({x, scratch.size()}, {y, scratch.size()});
  }
  void upper_triangular_solve(const double* y, double* x) const {
    std::copy_n(y, scratch.size(), scratch.begin());
    factors.solve_upper(scratch, {x, scratch.size()});
  }

  Cholesky& factors;
  mutable Vector scratch;
};

/// The eigenvectors, as columns, of the `count` largest mu in M x = mu B x, largest first. Posed
/// this way round, the problem allows a singular M.
Eigen::MatrixXd leading_shapes(const Eigen::SparseMatrix<double>& mass, const SparseMatrix& shifted,
                               Cholesky& factors, Eigen::Index count) {
  const Eigen::Index basis = 2 * count + 20;
  if (mass.rows() <= std::max(most_dense_rows, 2 * basis)) {
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(
        mass.toDense(), to_eigen(shifted).toDense());
    return solver.eigenvectors().rightCols(count).rowwise().reverse();
  }
  Spectra::SparseSymMatProd<double> product(mass);
  Triangles cholesky{factors, Vector(shifted.rows())};
  Spectra::SymGEigsSolver<decltype(product), decltype(cholesky), Spectra::GEigsMode::Cholesky>
      solver(product, cholesky, count, basis);
  solver.init();
  if (solver.compute(Spectra::SortRule::LargestAlge) < count) {
    throw Error(ErrorKind::numerical, "The search for the lowest {} modes did not converge.",
                count);
  }
  return solver.eigenvectors();
}

}  // namespace

double Mode::period() const { return 2.0 * std::numbers::pi / frequency; }

double Mode::damping_ratio(const SparseMatrix& damping) const {
  return quadratic_form(damping, shape) / (2.0 * frequency);
}

std::vector<Mode> lowest_modes(const SparseMatrix& stiffness, const SparseMatrix& mass,
                               std::size_t count) {
  const Vector masses = mass.diagonal();
  const Vector springs = (stiffness + 0.0 * mass).diagonal();
  std::vector<int> active;
  std::size_t with_mass = 0;
  double softest = 0.0;
  for (int dof = 0; dof < std::ssize(masses); ++dof) {
    if (masses[dof] != 0.0 || springs[dof] != 0.0) active.push_back(dof);
    if (masses[dof] > 0.0) ++with_mass;
    if (masses[dof] > 0.0 && springs[dof] > 0.0) {
      const double ratio = springs[dof] / masses[dof];
      softest = softest == 0.0 ? ratio : std::min(softest, ratio);
    }
  }
  count = std::min(count, with_mass);
  if (count == 0) return {};

  const auto symmetric = [&](const SparseMatrix& matrix) {
    return (0.5 * (matrix + matrix.transposed())).block(active, active);
  };
  // A small shift lets a structure that floats be factored too.
  const double shift = softest > 0.0 ? 1e-8 * softest : 1.0;
  const SparseMatrix shifted = symmetric(stiffness + shift * mass);
  Cholesky factors(shifted);
  if (!factors.factor(shifted)) {
    throw Error(
        ErrorKind::input,
        "The structure has no modes: its initial stiffness is negative in some direction, "
        "or DOFs without mass can move freely. Check the signs of the substructures' forces.");
  }
  const Eigen::MatrixXd shapes =
      leading_shapes(to_eigen(symmetric(mass)), shifted, factors, static_cast<Eigen::Index>(count));

  std::vector<Mode> modes;
  for (Eigen::Index column = 0; column < shapes.cols(); ++column) {
    Mode mode{.shape = Vector(masses.size())};
    for (int i = 0; i < std::ssize(active); ++i) mode.shape[active[i]] = shapes(i, column);
    const double modal_mass = quadratic_form(mass, mode.shape);
    if (!(modal_mass > 0.0)) break;
    for (double& value : mode.shape) value /= std::sqrt(modal_mass);
    const double squared = quadratic_form(stiffness, mode.shape);
    mode.frequency = squared > 1e-4 * shift ? std::sqrt(squared) : 0.0;
    modes.push_back(std::move(mode));
  }
  return modes;
}

Rayleigh Rayleigh::through(double first_frequency, double first_ratio, double second_frequency,
                           double second_ratio) {
  const double stiffness_factor =
      2.0 * (second_ratio * second_frequency - first_ratio * first_frequency) /
      (second_frequency * second_frequency - first_frequency * first_frequency);
  return {first_frequency * (2.0 * first_ratio - stiffness_factor * first_frequency),
          stiffness_factor};
}

SparseMatrix modal_damping(const SparseMatrix& mass, const std::vector<Mode>& modes,
                           const Vector& ratios) {
  const auto size = static_cast<int>(mass.rows());
  Eigen::MatrixXd momenta(size, std::ssize(modes));
  for (int i = 0; i < momenta.cols(); ++i) {
    mass.multiply(modes[i].shape, {momenta.col(i).data(), mass.rows()});
    momenta.col(i) *= std::sqrt(2.0 * ratios[i] * modes[i].frequency);
  }
  const Eigen::MatrixXd damping = momenta * momenta.transpose();
  std::vector<SparseMatrix::Entry> entries;
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      entries.push_back({row, column, damping(std::max(row, column), std::min(row, column))});
    }
  }
  return {mass.rows(), mass.rows(), std::move(entries)};
}

}  // namespace seam
