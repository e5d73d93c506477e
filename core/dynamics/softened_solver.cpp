#include "core/dynamics/softened_solver.hpp"

#include <Eigen/Cholesky>

#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

/// With more, the dense matrix costs more than factoring the tangent.
constexpr std::size_t most_softened = 400;
/// A spring that has lost less than this share of the stiffness around it is left to the iteration.
constexpr double least_loss = 0.02;
constexpr double least_pivot = 1e-9;

}  // namespace

SoftenedSolver::SoftenedSolver(LinearSolver& whole, const SparseMatrix& left, SparseMatrix right)
    : whole_(whole),
      to_unknowns_(left.transposed()),
      right_(std::move(right)),
      flexibilities_(right_.rows()),
      at_springs_(right_.rows()),
      at_unknowns_(right_.columns()) {}

const Vector& SoftenedSolver::flexibility(std::size_t spring) {
  Vector& column = flexibilities_[spring];
  if (!column.empty()) return column;
  column.resize(right_.rows());
  column[spring] = 1.0;
  to_unknowns_.multiply(column, at_unknowns_);
  whole_.solve(at_unknowns_);
  right_.multiply(at_unknowns_, column);
  return column;
}

SoftenedSolver::Change SoftenedSolver::soften(const Vector& softening) {
  softened_.clear();
  for (std::size_t i = 0; i < softening.size(); ++i) {
    if (softening[i] > 0.0 && softening[i] * flexibility(i)[i] > least_loss) {
      softened_.emplace_back(i, softening[i]);
    }
  }
  const bool is_same = softened_ == factored_;
  if (!is_same) {
    factored_ = softened_;
    is_usable_ = softened_.size() <= most_softened && factor_softened();
  }
  if (!is_usable_) return Change::unusable;
  return is_same ? Change::none : Change::some;
}

bool SoftenedSolver::factor_softened() {
  const Eigen::Index size = std::ssize(softened_);
  if (size == 0) return true;
  factors_.resize(size * size);
  at_softened_.resize(size);
  Eigen::Ref<Eigen::MatrixXd> matrix = Eigen::MatrixXd::Map(factors_.data(), size, size);
  for (Eigen::Index j = 0; j < size; ++j) {
    const Vector& column = flexibilities_[softened_[j].first];
    for (Eigen::Index i = j; i < size; ++i) matrix(i, j) = -column[softened_[i].first];
    matrix(j, j) += 1.0 / softened_[j].second;
  }
  if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(matrix).info() != Eigen::Success) return false;
  for (Eigen::Index j = 0; j < size; ++j) {
    if (!(matrix(j, j) * matrix(j, j) * softened_[j].second > least_pivot)) return false;
  }
  return true;
}

void SoftenedSolver::solve(std::span<double> values) {
  whole_.solve(values);
  const Eigen::Index size = std::ssize(softened_);
  if (size == 0) return;
  right_.multiply(values, at_springs_);
  auto forces = Eigen::VectorXd::Map(at_softened_.data(), size);
  for (Eigen::Index i = 0; i < size; ++i) forces[i] = at_springs_[softened_[i].first];
  const auto factors = Eigen::MatrixXd::Map(factors_.data(), size, size);
  factors.triangularView<Eigen::Lower>().solveInPlace(forces);
  factors.transpose().triangularView<Eigen::Upper>().solveInPlace(forces);
  std::ranges::fill(at_springs_, 0.0);
  for (Eigen::Index i = 0; i < size; ++i) at_springs_[softened_[i].first] = forces[i];
  to_unknowns_.multiply(at_springs_, at_unknowns_);
  whole_.solve(at_unknowns_);
  add_scaled(1.0, at_unknowns_, values);
}

}  // namespace seam
