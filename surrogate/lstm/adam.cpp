#include "surrogate/lstm/adam.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "core/parallel.hpp"

namespace seam::lstm {
namespace {

constexpr float mean_decay = 0.8F;
constexpr float square_decay = 0.99F;
constexpr int most_updates_between_axes = 40;
constexpr std::size_t most_rotated_rows = 512;
constexpr std::size_t most_rotated_both_ways = 400;  // Rows and columns together.

Eigen::Map<Eigen::ArrayXf> elements(Matrix& matrix) {
  return {matrix.values().data(), std::ssize(matrix.values())};
}

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.columns(), matrix.rows());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t column = 0; column < matrix.columns(); ++column) {
      result[column][row] = matrix[row][column];
    }
  }
  return result;
}

void add_product(const Matrix& left, const Matrix& right, Matrix& result) {
  constexpr std::size_t least_part = 10'000'000;  // Multiplications that are worth a thread.
  const std::size_t parts = 1 + left.rows() * left.columns() * right.columns() / least_part;
  for_each_in_parallel(parts, [&](std::size_t part) {
    const std::size_t first = part * left.rows() / parts;
    multiply({.left = {left[first], left.stride()},
              .right = {right[0], right.stride()},
              .result = {result[first], result.stride()},
              .rows = (part + 1) * left.rows() / parts - first,
              .depth = left.columns(),
              .columns = right.columns(),
              .add = true});
  });
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows(), right.columns());
  add_product(left, right, result);
  return result;
}

}  // namespace

Adam::Axes::Axes(std::size_t size)
    : covariance(size, size), in_columns(size, size), in_rows(size, size) {}

void Adam::Axes::find() {
  const auto size = static_cast<Eigen::Index>(covariance.rows());
  const Eigen::OuterStride<> stride(static_cast<Eigen::Index>(covariance.stride()));
  using View = Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>>;
  // The axes come sorted by variance, so each mean square stays with an axis like its last one.
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(
      Eigen::MatrixXf(View(covariance[0], size, size, stride)));
  View(in_rows[0], size, size, stride) = solver.eigenvectors();
  in_columns = transposed(in_rows);
}

bool Adam::can_rotate(const Matrix& weights) { return weights.rows() <= most_rotated_rows; }

Adam::Adam(const Matrix& weights, bool rotated)
    : mean_(weights.rows(), weights.columns()), mean_square_(mean_) {
  if (!rotated || !can_rotate(weights)) return;
  row_axes_.emplace(weights.rows());
  if (weights.rows() + weights.columns() <= most_rotated_both_ways)
    column_axes_.emplace(weights.columns());
}

void Adam::update(Matrix& weights, const Matrix& gradient, float rate) {
  if (row_axes_) follow_axes(gradient);
  Matrix step = row_axes_ ? out_of_axes(direction(into_axes(gradient))) : direction(gradient);
  elements(weights) -= rate * elements(step);
}

void Adam::follow_axes(const Matrix& gradient) {
  // A large matrix is followed less closely, or its axes would cost more than its gradient.
  const int stride = column_axes_ ? 1 : 4;
  if (updates_ % stride != 0) return;
  const Matrix transpose = transposed(gradient);
  const auto decay = static_cast<float>(std::pow(square_decay, stride));
  elements(row_axes_->covariance) *= decay;
  add_product(gradient, transpose, row_axes_->covariance);
  if (column_axes_) {
    elements(column_axes_->covariance) *= decay;
    add_product(transpose, gradient, column_axes_->covariance);
  }
  if (updates_ < next_axes_at_) return;

  next_axes_at_ = updates_ + stride * std::clamp(updates_ / 4, 1, most_updates_between_axes);
  const Matrix mean = out_of_axes(mean_);
  row_axes_->find();
  if (column_axes_) column_axes_->find();
  mean_ = into_axes(mean);
}

Matrix Adam::into_axes(const Matrix& matrix) const {
  Matrix turned = row_axes_->in_rows * matrix;
  if (column_axes_) turned = turned * column_axes_->in_columns;
  return turned;
}

Matrix Adam::out_of_axes(const Matrix& matrix) const {
  Matrix turned = row_axes_->in_columns * matrix;
  if (column_axes_) turned = turned * column_axes_->in_rows;
  return turned;
}

Matrix Adam::direction(Matrix gradient) {
  ++updates_;
  const auto unbiased = [&](float decay) {
    return 1.0F / (1.0F - std::pow(decay, static_cast<float>(updates_)));
  };
  auto values = elements(gradient);
  auto mean = elements(mean_);
  auto mean_square = elements(mean_square_);
  mean = mean_decay * mean + (1.0F - mean_decay) * values;
  mean_square = square_decay * mean_square + (1.0F - square_decay) * (values.square() + 1e-24F);
  values = unbiased(mean_decay) * mean * (unbiased(square_decay) * mean_square).rsqrt();
  return gradient;
}

}  // namespace seam::lstm
