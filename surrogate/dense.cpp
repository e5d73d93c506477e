#include "surrogate/dense.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <Eigen/Cholesky>

namespace seam {
namespace {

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
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> sums{};
  std::size_t i = 0;
  for (; i + lanes <= left.size(); i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += left[i + lane] * right[i + lane];
  }
  double sum = std::reduce(sums.begin(), sums.end());
  for (; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

void add_scaled(std::span<double> target, double factor, std::span<const double> source) {
  for (std::size_t i = 0; i < target.size(); ++i) target[i] += factor * source[i];
}

void square_distances(const Dense& points, std::span<const double> point,
                      std::span<double> result) {
  // A block's sums stay in registers through all the columns.
  using Block = Eigen::Array<double, 16, 1>;
  constexpr std::size_t size = Block::SizeAtCompileTime;
  std::size_t i = 0;
  for (; i + size <= result.size(); i += size) {
    Block sums = Block::Zero();
    for (std::size_t k = 0; k < points.columns(); ++k)
      sums += (Block::Map(&points.column(k)[i]) - point[k]).square();
    Block::Map(&result[i]) = sums;
  }
  for (; i < result.size(); ++i) {
    double sum = 0.0;
    for (std::size_t k = 0; k < points.columns(); ++k) sum += std::pow(points(i, k) - point[k], 2);
    result[i] = sum;
  }
}

void decay(std::span<double> values) {
  // Products of anything smaller would be subnormal, which is a hundred times slower.
  constexpr double greatest = 36.0;
  using Block = Eigen::Array<double, 16, 1>;
  const auto decay_block = [&](double* first) {
    const Block exponents = -Eigen::Map<Block>(first).min(greatest);
    Block::Map(first) = exponents.exp().eval();
  };
  constexpr std::size_t size = Block::SizeAtCompileTime;
  for (; values.size() >= size; values = values.subspan(size)) decay_block(values.data());
  if (values.empty()) return;
  std::array<double, size> rest{};
  std::ranges::copy(values, rest.begin());
  decay_block(rest.data());
  std::copy_n(rest.begin(), values.size(), values.begin());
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
  Eigen::VectorXd solution = Eigen::VectorXd::Map(values.data(), std::ssize(values));
  matrix_view(factor).triangularView<Eigen::Lower>().solveInPlace(solution);
  matrix_view(factor).transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
  std::copy(solution.begin(), solution.end(), values.begin());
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
  if (!std::isfinite(dot(solution, solution))) return std::nullopt;
  return solution;
}

}  // namespace seam
