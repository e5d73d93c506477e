#include "surrogate/masses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "surrogate/dense.hpp"
#include "surrogate/features.hpp"

namespace seam {
namespace {

constexpr std::size_t rows_per_recording = 2000;
constexpr std::array damping_ratios = {0.01, 0.06, 0.25};

/// Driven by the base's acceleration, each gives the absolute acceleration of an oscillator's mass.
std::vector<Feature> oscillators(double frequency) {
  std::vector<Feature> features;
  for (double ratio = 0.4; ratio < 6.0; ratio *= 1.06) {
    for (const double shape : damping_ratios)
      features.push_back({Operator::swing, 0, {}, 1.0 / (ratio * frequency), shape});
  }
  return features;
}

/// Rows of the base's acceleration, each oscillator's, and the force.
Dense regressors(const Recording& recording, std::size_t axis, const std::vector<Feature>& swings) {
  const ModelLayout& layout = recording.layout;
  const std::size_t stride = 1 + recording.rows() / rows_per_recording;
  Dense rows((recording.rows() + stride - 1) / stride, swings.size() + 2);
  const double weight = 1.0 / std::sqrt(static_cast<double>(rows.rows()));
  FeatureBank bank(swings);
  Vector values(swings.size());
  bank.advance(std::array{0.0}, 0.0, values);
  for (std::size_t row = 0; row < recording.rows(); ++row) {
    const double* reading = &recording.readings[row * layout.reading_size()];
    const std::array base = {reading[Shape::acceleration(axis)] + reading[layout.ground(axis)]};
    bank.advance(base, recording.step, values);
    if (row % stride != 0) continue;
    rows(row / stride, 0) = weight * base[0];
    for (std::size_t j = 0; j < values.size(); ++j) rows(row / stride, 1 + j) = weight * values[j];
    rows(row / stride, rows.columns() - 1) =
        weight * recording.outputs[row * layout.outputs.size() + axis];
  }
  return rows;
}

/// Least squares with no negative unknown, by coordinate descent.
Vector solve_non_negative(const Dense& gram) {
  const std::size_t size = gram.rows() - 1;
  Vector solution(size);
  for (int sweep = 0; sweep < 3000; ++sweep) {
    for (std::size_t i = 0; i < size && gram(i, i) > 0.0; ++i) {
      double slope = gram(size, i);
      for (std::size_t j = 0; j < size; ++j)
        slope -= gram(std::max(i, j), std::min(i, j)) * solution[j];
      solution[i] = std::max(0.0, solution[i] + slope / gram(i, i));
    }
  }
  return solution;
}

}  // namespace

Masses identify_masses(const std::vector<Recording>& recordings, std::size_t axis,
                       double frequency) {
  const std::vector<Feature> swings = oscillators(frequency);
  Dense gram(swings.size() + 2, swings.size() + 2);
  for (const Recording& recording : recordings) add_gram(regressors(recording, axis, swings), gram);
  const Vector masses = solve_non_negative(gram);
  const double whole = std::reduce(masses.begin(), masses.end());
  double least_damped = 0.0;
  for (std::size_t i = 1; i < masses.size(); i += damping_ratios.size()) least_damped += masses[i];
  printf("step light %g\n", least_damped / whole);
  return {whole, masses.front() > 0.08 * whole ? masses.front() : 0.0, least_damped > 0.12 * whole};
}

}  // namespace seam
