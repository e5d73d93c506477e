// Prints the microseconds a row that the kernels of the paper's LS-SVM need at least: one matrix
// product, an exponential for each centre, and their weighted sum.

#include <cmath>
#include <ctime>

#include <Eigen/Core>
#include <fmt/core.h>

int main() {
  constexpr int features = 17;
  constexpr int centres = 2000;
  constexpr int rows = 16;
  constexpr int batches = 4000;
  const Eigen::MatrixXd places = Eigen::MatrixXd::Random(centres, features);
  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(features, rows);
  const Eigen::VectorXd weights = Eigen::VectorXd::Random(centres);
  Eigen::MatrixXd products(centres, rows);
  double sum = 0.0;
  const std::clock_t start = std::clock();
  for (int batch = 0; batch < batches; ++batch) {
    products.noalias() = places * points;
    for (int row = 0; row < rows; ++row)
      sum += (products.col(row).array().exp() * weights.array()).sum();
  }
  fmt::print("{}\n",
             1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / (rows * batches));
  return std::isfinite(sum) ? 0 : 1;
}
