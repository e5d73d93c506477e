#include "surrogate/lssvm/training.hpp"

#include <cmath>

#include "core/interrupt.hpp"
#include "core/progress_bar.hpp"
#include "surrogate/lssvm/candidates.hpp"
#include "surrogate/lssvm/centres.hpp"
#include "surrogate/lssvm/paper.hpp"
#include "surrogate/lssvm/tuner.hpp"

namespace seam::lssvm {
namespace {

/// How much work one stage of the search may do.
struct Effort {
  std::size_t rows;
  std::size_t centres;
  int steps;
};

constexpr Effort trial_effort{5000, 20, 12};
constexpr Effort tuning_effort{15000, 48, 60};
constexpr Effort final_effort{150'000, 400, 0};

/// An error so small that no richer model is worth its risk.
constexpr double negligible_error = 5e-4;

/// A richer model has more ways to go wrong on motion unlike the tests, so it must be clearly
/// better.
bool is_clearly_better(const Tuned& richer, const Tuned& simpler) {
  return richer.error + negligible_error < 0.85 * (simpler.error + negligible_error);
}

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

/// The fixed-size LS-SVM of Suykens et al. (2002), solved in the primal for what tuning has left
/// unexplained, with the regularisation that validates best.
MachinePair fit_weights(const Machine& machine, const RowSampler& sampler) {
  const SplitRows rows = sampler.sample(machine.features);
  Dense fitted = weight_gram(machine, rows.fitted);
  const Dense held_out = weight_gram(machine, rows.held_out);
  const Dense norm = weight_norm(machine);
  const Vector none(machine.weights.size());
  Vector change = none;
  double strength = 1.0;
  for (double trial = strength; trial > 1e-11; trial /= 10.0) {
    const std::optional<Vector> other = solve_penalised(fitted, scaled(norm, trial));
    if (other && square_error(held_out, *other) < 0.98 * square_error(held_out, change))
      std::tie(change, strength) = std::pair(*other, trial);
  }
  MachinePair pair{machine, machine};
  add_scaled(pair.validated.weights, 1.0, change);
  add_scaled(fitted.values(),
             static_cast<double>(rows.held_out.size()) / static_cast<double>(rows.fitted.size()),
             held_out.values());
  add_scaled(pair.complete.weights, 1.0,
             solve_penalised(fitted, scaled(norm, strength)).value_or(change));
  sampler.restore_units(pair.validated.weights);
  sampler.restore_units(pair.complete.weights);
  return pair;
}

class MachineSearch {
 public:
  MachineSearch(const TrainingSet& set, std::size_t output, double step, std::uint64_t seed)
      : set_(set), output_(output), step_(step), random_(seed) {}

  MachinePair run() {
    Machine machine = choose_features().machine;
    const RowSampler sampler(set_, output_, tuning_effort.rows, step_);
    const auto grow = [&](std::size_t centres) {
      if (machine.directions() > 0)
        add_centres(machine, sampler.sample(machine.features).fitted, centres, random_);
    };
    for (const int halves : {1, 2}) {
      progress_.show(0.15 + 0.25 * halves, "tuning");
      grow(tuning_effort.centres * halves / 2);
      const Tuned tuned = tune(machine, sampler, tuning_effort.steps / 2, step_ / 4.0);
      machine = tuned.machine;
      drop_idle_features(machine, 0.1 * tuned.error);
    }
    progress_.show(0.9, "fitting");
    grow(final_effort.centres);
    return fit_weights(machine, RowSampler(set_, output_, final_effort.rows, 0.0));
  }

 private:
  /// Tries each group of features beside those kept so far.
  Tuned choose_features() {
    const RowSampler sampler(set_, output_, trial_effort.rows, step_);
    std::vector<std::vector<Feature>> groups = candidate_features(set_, output_, step_);
    std::vector<Feature> kept;
    Tuned best;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!kept.empty() && (interrupted() || best.error < negligible_error)) break;
      progress_.show(0.08 * static_cast<double>(i), "choosing features");
      sampler.standardise(groups[i]);
      if (groups[i].empty()) continue;
      groups[i].insert(groups[i].begin(), kept.begin(), kept.end());
      Tuned tuned = try_features(groups[i], sampler);
      if (!kept.empty() && !is_clearly_better(tuned, best)) continue;
      best = std::move(tuned);
      kept = groups[i];
    }
    return best;
  }

  /// With the linear kernel alone, and then with Matern's beside it.
  Tuned try_features(const std::vector<Feature>& features, const RowSampler& sampler) {
    Machine machine{.features = features,
                    .projection = Dense(features.size(), 0),
                    .weights = Vector(1 + features.size())};
    const Tuned linear = tune(machine, sampler, trial_effort.steps, step_ / 4.0);
    if (linear.error < negligible_error) return linear;
    machine = linear.machine;
    add_projection(machine, random_);
    add_centres(machine, sampler.sample(machine.features).fitted, trial_effort.centres, random_);
    const Tuned curved = tune(machine, sampler, trial_effort.steps, step_ / 4.0);
    return is_clearly_better(curved, linear) ? curved : linear;
  }

  const TrainingSet& set_;
  std::size_t output_;
  double step_;
  Random random_;
  ProgressBar progress_{"LS-SVM"};
};

}  // namespace

Predictors train(const TrainingSet& set, double bandwidth_step, const TrainingOptions& options) {
  std::vector<Machine> validated;
  std::vector<Machine> complete;
  for (std::size_t output = 0; output < set.shape.outputs; ++output) {
    MachinePair pair = options.paper_recipe
                           ? train_paper_machine(set, output, options.seed)
                           : MachineSearch(set, output, bandwidth_step, options.seed).run();
    validated.push_back(std::move(pair.validated));
    complete.push_back(std::move(pair.complete));
  }
  return {make_predictor(std::move(validated)), make_predictor(std::move(complete))};
}

}  // namespace seam::lssvm
