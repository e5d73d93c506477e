#include "core/dynamics/softened_solver.hpp"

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
    if (softening[i] != 0.0 && std::abs(softening[i] * flexibility(i)[i]) > least_loss) {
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

// A stable structure's matrix is similar to a positive definite one, and needs no pivoting.
bool SoftenedSolver::factor_softened() {
  const std::size_t size = softened_.size();
  factors_.resize(size * size);
  at_softened_.resize(size);
  for (std::size_t j = 0; j < size; ++j) {
    const Vector& column = flexibilities_[softened_[j].first];
    for (std::size_t i = 0; i < size; ++i) {
      factors_[i * size + j] =
          (i == j ? 1.0 : 0.0) - softened_[i].second * column[softened_[i].first];
    }
  }
  const auto row = [&](std::size_t i) { return std::span(factors_).subspan(i * size, size); };
  for (std::size_t j = 0; j < size; ++j) {
    if (!(row(j)[j] > least_pivot)) return false;
    const double inverse = 1.0 / row(j)[j];
    for (std::size_t i = j + 1; i < size; ++i) {
      add_scaled(-(row(i)[j] *= inverse), row(j).subspan(j + 1), row(i).subspan(j + 1));
    }
  }
  return true;
}

void SoftenedSolver::solve(std::span<double> values) {
  whole_.solve(values);
  const std::size_t size = softened_.size();
  if (size == 0) return;
  right_.multiply(values, at_springs_);
  const std::span<double> forces = at_softened_;
  for (std::size_t i = 0; i < size; ++i) {
    forces[i] = softened_[i].second * at_springs_[softened_[i].first] -
                dot({&factors_[i * size], i}, forces);
  }
  std::ranges::fill(at_springs_, 0.0);
  for (std::size_t i = size; i-- > 0;) {
    const std::span<const double> row = std::span(factors_).subspan(i * size, size);
    forces[i] = (forces[i] - dot(row.subspan(i + 1), forces.subspan(i + 1))) / row[i];
    at_springs_[softened_[i].first] = forces[i];
  }
  to_unknowns_.multiply(at_springs_, at_unknowns_);
  whole_.solve(at_unknowns_);
  add_scaled(1.0, at_unknowns_, values);
}

}  // namespace seam
