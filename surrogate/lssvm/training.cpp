#include "surrogate/lssvm/training.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/interrupt.hpp"
#include "core/progress_bar.hpp"
#include "surrogate/lssvm/candidates.hpp"
#include "surrogate/lssvm/centres.hpp"
#include "surrogate/lssvm/paper.hpp"
#include "surrogate/lssvm/tuner.hpp"
#include "surrogate/lssvm/weights.hpp"

namespace seam::lssvm {
namespace {

/// How much work one stage of the search may do.
struct Effort {
  std::size_t rows;
  std::size_t centres;
  int steps;
};

constexpr Effort sketching{5000, 20, 12};
constexpr Effort first_tuning{15'000, 28, 20};
constexpr Effort second_tuning{15'000, 48, 24};
constexpr Effort fitting{100'000, 300, 8};

/// A heavy penalty suits measured data, but from the start it would keep the fit from ever growing.
constexpr double light_penalty = 1.5;
constexpr double heavy_penalty = 12.0;

constexpr std::array strengths = {1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9};

/// An error so small that no richer model is worth its risk.
constexpr double negligible_error = 3e-4;

/// A richer model has more ways to go wrong on motion unlike the tests, so it must be clearly
/// better.
bool is_clearly_better(const Tuned& richer, const Tuned& simpler, double caution = 1.0) {
  // The rate of loading matters to most devices, so it needs less proof than memory or resonance.
  const auto has_rate = [](const Tuned& tuned) {
    return std::ranges::count(tuned.machine.features, Operator::saturation, &Feature::kind) > 0;
  };
  const double factor = has_rate(richer) && !has_rate(simpler) ? 0.96 : 0.88;
  return richer.error + negligible_error < caution * factor * (simpler.error + negligible_error);
}

/// Of values with mean 0 and spread 1.
double count_cycles(const Vector& values) {
  double cycles = 1.0;
  double side = 1.0;
  for (const double value : values) {
    if (side * value > -0.2) continue;
    side = -side;
    cycles += 0.5;
  }
  return cycles;
}

class MachineSearch {
 public:
  MachineSearch(const TrainingSet& set, std::size_t output, double step, std::uint64_t seed)
      : set_(set),
        output_(output),
        step_(step),
        random_(seed),
        sampler_(set, output, first_tuning.rows, step, Split::as_marked, Reach::excerpts),
        groups_(candidate_features(set, output, step)) {
    for (Features& group : groups_) sampler_.standardise(group);
    std::erase_if(groups_, [](const Features& group) { return group.empty(); });
  }

  MachinePair run() {
    progress_.show(0.0, "choosing features");
    Tuned best = refined(sketch(), first_tuning, light_penalty);
    progress_.show(0.35, "tuning");
    // What a rough fit could not show may now stand out.
    for (std::size_t i = 0; i < groups_.size() && may_improve(best); ++i) {
      const Tuned richer = tuned(with_features(best.machine, groups_[i], random_), sampler_, 8);
      if (is_clearly_better(richer, best)) best = richer;
    }
    progress_.show(0.55, "tuning");
    const Tuned plain = refined(best, second_tuning, heavy_penalty);
    const Tuned detailed = refined(best, second_tuning, light_penalty);
    progress_.show(0.8, "fitting");
    return plain.error < 1.03 * detailed.error ? fitted(plain.machine, heavy_penalty)
                                               : fitted(detailed.machine, light_penalty);
  }

 private:
  static bool may_improve(const Tuned& best) {
    return best.error > negligible_error && !interrupted();
  }

  Tuned tuned(Machine machine, const RowSampler& sampler, int steps,
              double penalty = light_penalty) const {
    return tune(std::move(machine), sampler, {steps, penalty, step_ / 4.0});
  }

  void grow(Machine& machine, const RowSampler& sampler, std::size_t centres) {
    if (machine.directions() > 0)
      add_centres(machine, sampler.sample(machine.features).fitted, centres, random_);
  }

  /// Chooses the features, and whether Matern's kernel stands beside the linear one. A group of
  /// features may only be standing in for a curve, or a curve for a group, so both ways are tried.
  Tuned sketch() {
    const RowSampler sampler(set_, output_, sketching.rows, step_, Split::as_marked,
                             Reach::excerpts);
    std::vector<Features> spare = groups_;
    Features kept;
    Tuned linear;
    Tuned curved;
    while (kept.empty() || (!spare.empty() && may_improve(linear))) {
      std::vector<Tuned> trials;
      for (std::size_t i = 0; i < (kept.empty() ? 1 : spare.size()); ++i)
        trials.push_back(tuned(linear_machine(joined(kept, spare[i])), sampler, sketching.steps));
      const auto winner = std::ranges::min_element(trials, {}, &Tuned::error);
      if (!kept.empty() && !is_clearly_better(*winner, linear)) break;
      const auto group = spare.begin() + (winner - trials.begin());
      linear = *winner;
      kept = joined(kept, *group);
      spare.erase(group);
      if (!may_improve(linear)) break;
      if (Tuned richer = with_kernel(linear.machine, sampler); is_clearly_better(richer, curved)) {
        curved = std::move(richer);
        groups_ = spare;
      }
    }
    // A kernel can learn a few cycles by heart, and blocks of those cycles will not show it.
    const double caution = std::exp(-4.0 / count_cycles(sampler.sample({}).fitted.targets));
    if (is_clearly_better(curved, linear, caution)) return curved;
    groups_ = spare;
    return linear;
  }

  Tuned with_kernel(Machine machine, const RowSampler& sampler) {
    add_projection(machine, random_);
    grow(machine, sampler, sketching.centres);
    return tuned(std::move(machine), sampler, 2 * sketching.steps);
  }

  Tuned refined(Tuned best, const Effort& effort, double penalty) {
    grow(best.machine, sampler_, effort.centres);
    best = tuned(best.machine, sampler_, effort.steps, penalty);
    drop_idle_features(best.machine, 0.1 * best.error);
    return best;
  }

  /// Many more centres and rows, at the data's own steps.
  MachinePair fitted(const Machine& machine, double penalty) {
    const auto fit = [&](Machine& fitted, Split split, std::span<const double> choices) {
      grow(fitted, RowSampler(set_, output_, second_tuning.rows, step_, split), fitting.centres);
      const RowSampler sampler(set_, output_, fitting.rows, 0.0, split);
      const double strength = fit_weights(fitted, sampler.sample(fitted.features), choices);
      sampler.restore_units(fitted.weights);
      return strength;
    };
    const RowSampler all(set_, output_, second_tuning.rows, step_, Split::none, Reach::excerpts);
    MachinePair pair{machine, tuned(machine, all, fitting.steps, penalty).machine};
    fit(pair.complete, Split::none, std::array{fit(pair.validated, Split::as_marked, strengths)});
    return pair;
  }

  const TrainingSet& set_;
  std::size_t output_;
  double step_;
  Random random_;
  RowSampler sampler_;
  std::vector<Features> groups_;  // Those not yet in the machine.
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
