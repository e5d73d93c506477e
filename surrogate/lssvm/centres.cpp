#include "surrogate/lssvm/centres.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "surrogate/lssvm/least_squares.hpp"

namespace seam::lssvm {
namespace {

bool are_alike(const Feature& first, const Feature& second) {
  const auto sort = [](Operator kind) {
    return kind == Operator::lag ? Operator::value : kind == Operator::wen ? Operator::dahl : kind;
  };
  if (first.times || second.times) return first.times == second.times;
  return first.channel == second.channel && sort(first.kind) == sort(second.kind);
}

Dense from_rows(const std::vector<Vector>& rows, std::size_t columns) {
  Dense matrix(rows.size(), columns);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < columns; ++k) matrix(i, k) = rows[i][k];
  }
  return matrix;
}

}  // namespace

Machine linear_machine(const std::vector<Feature>& features) {
  return {.features = features,
          .projection = Dense(features.size(), 0),
          .weights = Vector(1 + features.size())};
}

Machine with_features(const Machine& machine, const std::vector<Feature>& features,
                      Random& random) {
  Machine richer = machine;
  richer.features.insert(richer.features.end(), features.begin(), features.end());
  richer.weights.insert(
      richer.weights.begin() + static_cast<std::ptrdiff_t>(machine.first_support()),
      features.size(), 0.0);
  richer.projection = Dense(richer.features.size(), machine.directions());
  for (std::size_t k = 0; k < machine.directions(); ++k) {
    const std::span<double> column = richer.projection.column(k);
    for (double& value : column) value = 1e-3 * random.normal();
    std::ranges::copy(machine.projection.column(k), column.begin());
  }
  return richer;
}

void add_projection(Machine& machine, Random& random) {
  constexpr std::size_t longest_run = 6;
  constexpr std::size_t most_directions = 7;
  const std::vector<Feature>& features = machine.features;
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (j == 0 || !are_alike(features[j - 1], features[j]) || j - runs.back().first == longest_run)
      runs.emplace_back(j, j);
    runs.back().second = j + 1;
  }
  machine.projection = Dense(features.size(), std::min(most_directions, 1 + runs.size()));
  for (double& value : machine.projection.values()) value = 0.02 * random.normal();
  add_scaled(machine.projection.column(0), 0.7,
             std::span(machine.weights).subspan(1, features.size()));
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto [first, end] = runs[run];
    for (std::size_t j = first; j < end; ++j)
      machine.projection(j, 1 + run % (most_directions - 1)) +=
          0.7 / static_cast<double>(end - first);
  }
  machine.centres = Dense(0, machine.directions());
}

void add_centres(Machine& machine, const Rows& rows, std::size_t count, Random& random) {
  const Dense points = project(machine, rows);
  const Vector errors = residuals(machine, rows);
  const double usual_error = std::sqrt(dot(errors, errors) / static_cast<double>(rows.size()));
  std::vector<Vector> centres;
  Vector gaps(rows.size(), 1.0);
  Vector work(rows.size());
  while (centres.size() < count) {
    if (centres.size() < machine.centres.rows()) {
      centres.push_back(machine.centres.row(centres.size()));
    } else {
      double sum = 0.0;
      for (std::size_t i = 0; i < rows.size(); ++i)
        work[i] = sum += gaps[i] * (usual_error + std::abs(errors[i]));
      if (!(sum > 0.0)) break;
      const auto drawn = std::ranges::lower_bound(work, sum * random.uniform());
      centres.push_back(points.row(drawn - work.begin()));
    }
    square_distances(points, centres.back(), work);
    for (std::size_t i = 0; i < rows.size(); ++i) gaps[i] = std::min(gaps[i], work[i]);
  }
  machine.centres = from_rows(centres, machine.directions());
  machine.weights.resize(machine.first_support() + centres.size(), 0.0);
}

void drop_idle_features(Machine& machine, double threshold) {
  std::vector<Feature> features;
  std::vector<Vector> projection;
  Vector weights = {machine.weights.front()};
  for (std::size_t j = 0; j < machine.features.size(); ++j) {
    Vector row = machine.projection.row(j);
    if (std::abs(machine.weights[1 + j]) + std::sqrt(dot(row, row)) < threshold) continue;
    features.push_back(machine.features[j]);
    projection.push_back(std::move(row));
    weights.push_back(machine.weights[1 + j]);
  }
  if (features.empty()) return;
  const auto support = std::span(machine.weights).subspan(machine.first_support());
  weights.insert(weights.end(), support.begin(), support.end());
  machine = {machine.kernel, std::move(features), from_rows(projection, machine.directions()),
             machine.centres, std::move(weights)};
}

}  // namespace seam::lssvm
