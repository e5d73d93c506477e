#include "surrogate/lstm/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/lstm/adam.hpp"
#include "surrogate/lstm/moments.hpp"

namespace seam::lstm {
namespace {

/// Whether an input mostly stays as it is from one row to the next.
bool is_held(const TrainingSet& set, std::size_t channel, double deviation) {
  const std::size_t channels = set.shape.channels();
  std::ptrdiff_t votes = 0;
  for (const Sequence& sequence : set.sequences) {
    for (std::size_t i = channels + channel; i < sequence.samples.size(); i += channels) {
      const double change = std::abs(sequence.samples[i] - sequence.samples[i - channels]);
      votes += change < 0.02 * deviation ? 1 : -1;
    }
  }
  return votes > 0;
}

bool is_constant_in_each(const TrainingSet& set, std::size_t channel, double deviation) {
  return std::ranges::all_of(set.sequences, [&](const Sequence& sequence) {
    return moments({&sequence, 1}, &Sequence::samples, channel).deviation() < 0.05 * deviation;
  });
}

/// As many as fit a fixed amount of arithmetic, or fewer if the data are soon learnt by heart.
std::size_t count_updates(const TrainingSet& set, const Recipe& recipe) {
  constexpr double work = 2.5e12;  // Weights times rows.
  constexpr double most_epochs = 1000.0;
  double rows = 0.0;
  for (const Sequence& sequence : set.sequences) rows += static_cast<double>(sequence.rows());
  double weights = 0.0;
  for (const Matrix& matrix : zero_weights(recipe.sizes)) {
    weights += static_cast<double>(matrix.values().size());
  }
  const auto update_rows = static_cast<double>(recipe.schedule.rows_in_update());
  const double affordable = std::clamp(work / weights / update_rows, 1000.0, 50'000.0);
  return static_cast<std::size_t>(std::min(affordable, 200.0 + most_epochs * rows / update_rows));
}

Recipe own_recipe(const TrainingSet& set) {
  Recipe recipe = {.sizes = {.window = 2, .units = {32, 32}, .linear_path = true}};
  Schedule& schedule = recipe.schedule;
  if (set.base_motion) {
    // A tuned damper or a tank rings long, and forgetting and decay both pull it towards damping.
    recipe.gain = 0.1;
    recipe.ignores_base_displacement = true;
    schedule.stretches.forgetful_lanes = 2;
  } else {
    schedule.decays_weights = true;
    // Without time nothing fades, so a lane would never recover.
    schedule.stretches.forgetful_lanes = set.sequences.front().step > 0.0 ? 4 : 0;
  }
  for (std::size_t channel = set.shape.input(0); channel < set.shape.channels(); ++channel) {
    const Moments values = moments(set.sequences, &Sequence::samples, channel);
    if (!values.vary()) continue;
    if (is_held(set, channel, values.deviation()))
      schedule.stretches.held_channels.push_back(channel);
    if (is_constant_in_each(set, channel, values.deviation()))
      schedule.constant_channels.push_back(channel);
  }
  return recipe;
}

/// For a specimen that rings. Its memory is too long to be lost now and then, and its frequencies
/// too fine for the jitter of the usual rate.
Recipe ringing_recipe(const TrainingSet& set) {
  Recipe recipe = own_recipe(set);
  recipe.sizes.units = {64};
  recipe.schedule.stretches.forgetful_lanes = 0;
  recipe.schedule.rate = 1.5e-3F;
  recipe.starts_ringing = true;
  recipe.weakest_level = 0.3F;
  return recipe;
}

/// The network that Gao et al. (2023) give for their tuned mass damper.
Recipe paper_recipe() {
  return {.sizes = {.window = 60, .units = {120, 60}},
          .schedule = {.stretches = {.steps = 64},
                       .rate = 2e-3F,
                       .fall = Fall::reciprocal,
                       .rotated = false,
                       .keeps_rest = false}};
}

}  // namespace

Recipe choose_recipe(const TrainingSet& set, const TrainingOptions& options) {
  Recipe recipe = options.paper_recipe ? paper_recipe()
                  : set.rings          ? ringing_recipe(set)
                                       : own_recipe(set);
  Sizes& sizes = recipe.sizes;
  sizes.channels = set.shape.channels();
  sizes.outputs = set.shape.outputs;
  if (options.window > 0) sizes.window = options.window;
  if (!options.layers.empty()) sizes.units = options.layers;
  check_size(sizes.window, longest_window, "window");
  check_size(sizes.layers(), most_layers, "number of layers");
  for (const std::size_t units : sizes.units)
    check_size(units, most_units, "number of units in a layer");

  if (!std::ranges::all_of(zero_weights(sizes), Adam::can_rotate))
    recipe.schedule.rate = std::min(recipe.schedule.rate, paper_recipe().schedule.rate);
  recipe.schedule.updates = count_updates(set, recipe);
  recipe.schedule.seed = options.seed;
  return recipe;
}

}  // namespace seam::lstm
