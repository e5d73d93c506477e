#include "surrogate/dense.hpp"

#include <Eigen/Cholesky>

namespace seam {
namespace {

Eigen::Map<Eigen::VectorXd> view(std::span<double> values) {
  return {values.data(), std::ssize(values)};
}

Eigen::Map<const Eigen::VectorXd> view(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

template <typename Stored>
auto matrix_view(Stored& matrix) {
  using Number = std::remove_cvref_t<decltype(matrix(0, 0))>;
  using Matrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<std::conditional_t<std::is_const_v<Stored>, const Matrix, Matrix>>(
      matrix.values().data(), static_cast<Eigen::Index>(matrix.rows()),
      static_cast<Eigen::Index>(matrix.columns()));
}

}  // namespace

double dot(std::span<const double> left, std::span<const double> right) {
  return view(left).dot(view(right));
}

void add_scaled(std::span<double> target, double factor, std::span<const double> source) {
  view(target) += factor * view(source);
}

void square_distances(const Dense& points, std::span<const double> point,
                      std::span<double> result) {
  view(result).setZero();
  for (std::size_t k = 0; k < points.columns(); ++k)
    view(result).array() += (view(points.column(k)).array() - point[k]).square();
}

void decay(std::span<double> values) {
  // Products of anything smaller would be subnormal, which processors handle a hundred times
  // slower.
  constexpr double greatest = 36.0;
  view(values) = (-view(values).array().min(greatest)).exp();
}

template <typename Number>
void add_gram(const DenseOf<Number>& rows, DenseOf<Number>& gram) {
  matrix_view(gram).template selfadjointView<Eigen::Lower>().rankUpdate(
      matrix_view(rows).transpose());
}

template void add_gram(const DenseOf<float>&, DenseOf<float>&);
template void add_gram(const Dense&, Dense&);

bool factorise(Dense& matrix) {
  auto values = matrix_view(matrix);
  return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(values).info() == Eigen::Success;
}

void solve_factored(const Dense& factor, std::span<double> values) {
  auto solution = view(values);
  matrix_view(factor).triangularView<Eigen::Lower>().solveInPlace(solution);
  matrix_view(factor).transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
}

std::optional<Vector> solve_penalised(const Dense& gram, Dense penalty) {
  const std::size_t size = penalty.rows();
  Vector solution(size);
  for (std::size_t j = 0; j < size; ++j) {
    add_scaled(penalty.column(j), 1.0, gram.column(j).first(size));
    solution[j] = gram(size, j);
  }
  if (!factorise(penalty)) return std::nullopt;
  solve_factored(penalty, solution);
  if (!view(std::span(solution)).allFinite()) return std::nullopt;
  return solution;
}

}  // namespace seam
