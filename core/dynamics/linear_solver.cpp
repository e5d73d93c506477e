#include "core/dynamics/linear_solver.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

#include "core/dynamics/eigen_view.hpp"

namespace seam {
namespace {

using EigenSparse = Eigen::SparseMatrix<double>;

constexpr std::size_t most_dense_rows = 16;
/// A pivot this much smaller than the diagonal that it came from is what rounding left of zero.
constexpr double least_pivot = 1e-13;

Eigen::Map<Eigen::VectorXd> as_eigen(std::span<double> values) {
  return {values.data(), std::ssize(values)};
}

/// A product with the inverse is the quickest solve for a few DOFs.
class SmallSolver final : public LinearSolver {
 public:
  bool factor(const SparseMatrix& matrix) {
    const Eigen::MatrixXd dense = to_eigen(matrix);
    const Eigen::VectorXd scale = dense.diagonal().unaryExpr(
        [](double x) { return x == 0 ? 1 : 1 / std::sqrt(std::abs(x)); });
    Eigen::FullPivLU<Eigen::MatrixXd> lu(scale.asDiagonal() * dense * scale.asDiagonal());
    if (!lu.setThreshold(least_pivot).isInvertible()) return false;
    const Eigen::MatrixXd inverse = scale.asDiagonal() * lu.inverse() * scale.asDiagonal();
    std::vector<SparseMatrix::Entry> entries;
    for (int row = 0; row < inverse.rows(); ++row) {
      for (int column = 0; column < inverse.cols(); ++column) {
        entries.push_back({row, column, inverse(row, column)});
      }
    }
    inverse_ = {matrix.rows(), matrix.rows(), std::move(entries)};
    return true;
  }

  void solve(std::span<double> values) override {
    double right[most_dense_rows];
    std::copy(values.begin(), values.end(), right);
    inverse_.multiply({right, values.size()}, values);
  }

 private:
  SparseMatrix inverse_;
};

class SymmetricSolver final : public LinearSolver {
 public:
  bool factor(const SparseMatrix& matrix) {
    const EigenSparse converted = to_eigen(matrix);
    factors_.compute(converted);
    if (factors_.info() != Eigen::Success) return false;
    permuted_ = factors_.permutationP() * Eigen::VectorXd(converted.diagonal());
    inverse_pivots_ = factors_.vectorD().cwiseInverse();
    return (factors_.vectorD().array().abs() > least_pivot * permuted_.array().abs()).all();
  }

  // Eigen's own solve allocates.
  void solve(std::span<double> values) override {
    const auto& order = factors_.permutationP().indices();
    for (int i = 0; i < order.size(); ++i) permuted_[order[i]] = values[i];
    factors_.matrixL().solveInPlace(permuted_);
    permuted_.array() *= inverse_pivots_.array();
    factors_.matrixU().solveInPlace(permuted_);
    for (int i = 0; i < order.size(); ++i) values[i] = permuted_[order[i]];
  }

 private:
  Eigen::SimplicialLDLT<EigenSparse> factors_;
  Eigen::VectorXd inverse_pivots_;
  Eigen::VectorXd permuted_;
};

class GeneralSolver final : public LinearSolver {
 public:
  bool factor(const SparseMatrix& matrix) {
    factors_.compute(to_eigen(matrix));
    return factors_.info() == Eigen::Success;
  }

  void solve(std::span<double> values) override {
    right_ = as_eigen(values);
    as_eigen(values) = factors_.solve(right_);
  }

 private:
  Eigen::SparseLU<EigenSparse> factors_;
  Eigen::VectorXd right_;
};

template <typename Solver>
std::unique_ptr<LinearSolver> factor_with(const SparseMatrix& matrix) {
  auto solver = std::make_unique<Solver>();
  if (matrix.rows() > 0 && !solver->factor(matrix)) return nullptr;
  return solver;
}

}  // namespace

std::unique_ptr<LinearSolver> LinearSolver::factor(const SparseMatrix& matrix) {
  if (matrix.rows() <= most_dense_rows) return factor_with<SmallSolver>(matrix);
  if (matrix.is_symmetric()) return factor_with<SymmetricSolver>(matrix);
  return factor_with<GeneralSolver>(matrix);
}

bool is_positive_definite(const SparseMatrix& matrix) {
  const Eigen::SimplicialLDLT<EigenSparse> factors(to_eigen(matrix + matrix.transposed()));
  return factors.info() == Eigen::Success && (factors.vectorD().array() > 0.0).all();
}

}  // namespace seam
