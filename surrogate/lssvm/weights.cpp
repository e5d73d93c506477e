#include "surrogate/lssvm/weights.hpp"

#include "surrogate/lssvm/least_squares.hpp"

namespace seam::lssvm {
namespace {

/// The penalty on a change of the weights: the LS-SVM's own norm.
Dense weight_norm(const Machine& machine) {
  const std::size_t first = machine.first_support();
  Dense norm(machine.weights.size(), machine.weights.size());
  Vector decays(machine.centres.rows());
  for (std::size_t j = 0; j < machine.centres.rows(); ++j) {
    const std::span<double> column = norm.column(first + j).subspan(first);
    square_distances(machine.centres, machine.centres.row(j), column);
    apply_kernel(machine.kernel, column, decays);
  }
  for (std::size_t j = 0; j < norm.rows(); ++j) norm(j, j) += j < first ? 1.0 : 1e-4;
  return norm;
}

/// The mean square error after a change of the weights, from a `weight_gram`.
double square_error(const Dense& gram, Vector change) {
  change.push_back(-1.0);
  double sum = 0.0;
  for (std::size_t j = 0; j < change.size(); ++j) {
    sum += change[j] * (2.0 * dot(gram.column(j).subspan(j), std::span(change).subspan(j)) -
                        gram(j, j) * change[j]);
  }
  return sum;
}

Dense scaled(const Dense& matrix, double factor) {
  Dense result(matrix.rows(), matrix.columns());
  add_scaled(result.values(), factor, matrix.values());
  return result;
}

}  // namespace

double fit_weights(Machine& machine, const SplitRows& rows, std::span<const double> strengths) {
  const Dense fitted = weight_gram(machine, rows.fitted);
  const Dense held_out = weight_gram(machine, rows.held_out);
  const Dense norm = weight_norm(machine);
  Vector change(machine.weights.size());
  double chosen = strengths.front();
  for (const double strength : strengths) {
    const std::optional<Vector> other = solve_penalised(fitted, scaled(norm, strength));
    if (other && square_error(held_out, *other) <= 0.98 * square_error(held_out, change))
      std::tie(change, chosen) = std::pair(*other, strength);
  }
  add_scaled(machine.weights, 1.0, change);
  return chosen;
}

}  // namespace seam::lssvm
