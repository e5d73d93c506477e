#include "surrogate/lssvm/paper.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "surrogate/bandwidth.hpp"
#include "surrogate/lssvm/annealing.hpp"
#include "surrogate/lssvm/least_squares.hpp"

namespace seam::lssvm {
namespace {

constexpr int stop_count = 15;
constexpr std::size_t paper_rows = 2000;

std::vector<Feature> paper_features(const TrainingSet& set) {
  std::vector<Feature> features;
  for (std::size_t axis = 0; axis < set.shape.axes; ++axis) {
    const std::size_t u = Shape::displacement(axis);
    const std::size_t v = Shape::velocity(axis);
    features.insert(features.end(), {{Operator::value, u}, {Operator::value, v}});
    const std::size_t source = set.sequences.front().step > 0.0 ? v : u;
    const auto [least, greatest] = channel_extent(set, source);
    for (int i = 1; i <= stop_count; ++i) {  // Equation 13.
      features.push_back({.kind = Operator::stop,
                          .channel = source,
                          .scale = i * std::max(-least, greatest) / (stop_count + 1)});
    }
  }
  for (std::size_t i = 0; i < set.shape.inputs; ++i)
    features.push_back({Operator::value, set.shape.input(i)});
  return features;
}

/// Equation 5, for any width and regularisation.
class DualSystem {
 public:
  DualSystem(std::vector<Feature> features, Rows rows)
      : features_(std::move(features)),
        rows_(std::move(rows)),
        distances_(rows_.size(), rows_.size()) {
    for (std::size_t i = 0; i < rows_.size(); ++i)
      square_distances(rows_.features, rows_.features.row(i), distances_.column(i));
  }

  /// `settings` holds the logarithms of sigma^2 and gamma.
  std::optional<Machine> solve(const Pair& settings) const {
    const std::size_t size = rows_.size();
    Dense system(size, size);
    for (std::size_t i = 0; i < size; ++i) {
      const std::span<double> lower = system.column(i).subspan(i);
      add_scaled(lower, std::exp(-settings[0]), distances_.column(i).subspan(i));
      decay(lower);
      lower.front() += std::exp(-settings[1]);
    }
    if (!factorise(system)) return std::nullopt;
    // Eliminating the bias leaves two positive definite systems.
    Vector support = rows_.targets;
    Vector ones(size, 1.0);
    solve_factored(system, support);
    solve_factored(system, ones);
    const double bias =
        std::reduce(support.begin(), support.end()) / std::reduce(ones.begin(), ones.end());
    add_scaled(support, -bias, ones);
    return machine_of(std::exp(-settings[0] / 2.0), bias, support);
  }

 private:
  Machine machine_of(double per_width, double bias, const Vector& support) const {
    const std::size_t count = features_.size();
    Machine machine{Kernel::gaussian, features_, Dense(count, count), Dense(rows_.size(), count),
                    Vector(1 + count)};
    for (std::size_t j = 0; j < count; ++j) machine.projection(j, j) = per_width;
    add_scaled(machine.centres.values(), per_width, rows_.features.values());
    machine.weights.front() = bias;
    machine.weights.insert(machine.weights.end(), support.begin(), support.end());
    return machine;
  }

  std::vector<Feature> features_;
  Rows rows_;
  Dense distances_;
};

double validation_error(const DualSystem& system, const Rows& held_out, const Pair& settings) {
  const std::optional<Machine> machine = system.solve(settings);
  if (!machine) return HUGE_VAL;
  const Vector errors = residuals(*machine, held_out);
  return std::log(dot(errors, errors) + 1e-30) / 2.0;
}

}  // namespace

MachinePair train_paper_machine(const TrainingSet& set, std::size_t output, std::uint64_t seed) {
  const RowSampler sampler(set, output, paper_rows, 0.0);
  std::vector<Feature> features = paper_features(set);
  sampler.standardise(features);
  const SplitRows rows = sampler.sample(features);
  const DualSystem system(features, rows.fitted);
  // Annealing only has to find the valley, which a third of the rows show at a 27th of the cost.
  const DualSystem sketch(features,
                          RowSampler(set, output, paper_rows / 3, 0.0).sample(features).fitted);
  const Box box{{-2.0, -2.0}, {12.0, 20.0}};
  const Pair start = anneal(
      [&](const Pair& settings) { return validation_error(sketch, rows.held_out, settings); }, box,
      seed);
  const Pair best = descend(
      [&](const Pair& settings) { return validation_error(system, rows.held_out, settings); }, box,
      start);
  const auto fit = [&](Split split) {
    const RowSampler chosen(set, output, paper_rows, 0.0, split);
    std::optional<Machine> machine =
        DualSystem(features, chosen.sample(features).fitted).solve(best);
    if (!machine) throw Error(ErrorKind::numerical, "The LS-SVM's dual system is singular.");
    chosen.restore_units(machine->weights);
    return std::move(*machine);
  };
  return {fit(Split::as_marked), fit(Split::none)};
}

}  // namespace seam::lssvm
