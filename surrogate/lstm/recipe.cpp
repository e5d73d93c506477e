#include "surrogate/lstm/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace seam::lstm {
namespace {

struct Moments {
  double mean = 0.0;
  double mean_square = 0.0;

  double deviation() const { return std::sqrt(std::max(0.0, mean_square - mean * mean)); }
  bool vary() const { return deviation() > 1e-4 * std::abs(mean); }
};

/// Of one column of the samples or the targets, with each sequence counting the same.
Moments moments(const TrainingSet& set, const Vector Sequence::*table, std::size_t column) {
  Moments moments;
  for (const Sequence& sequence : set.sequences) {
    const Vector& values = sequence.*table;
    const double share = 1.0 / static_cast<double>(sequence.rows() * set.sequences.size());
    for (std::size_t i = column; i < values.size(); i += values.size() / sequence.rows()) {
      moments.mean += share * values[i];
      moments.mean_square += share * values[i] * values[i];
    }
  }
  return moments;
}

Scaling choose_scaling(const TrainingSet& set, const Recipe& recipe) {
  Scaling scaling;
  for (std::size_t channel = 0; channel < set.shape.channels(); ++channel) {
    const Moments values = moments(set, &Sequence::samples, channel);
    const double rms = std::sqrt(values.mean_square);
    // Motion is not centred, so that rest is zero.
    const bool motion = channel < set.shape.input(0);
    scaling.channel_offset.push_back(motion ? 0.0 : values.mean);
    scaling.channel_gain.push_back(values.vary() ? recipe.gain / (motion ? rms : values.deviation())
                                                 : 0.0);
  }
  for (std::size_t axis = 0; recipe.ignores_base_displacement && axis < set.shape.axes; ++axis) {
    scaling.channel_gain[Shape::displacement(axis)] = 0.0;
  }
  for (std::size_t output = 0; output < set.shape.outputs; ++output) {
    const double rms = std::sqrt(moments(set, &Sequence::targets, output).mean_square);
    scaling.output_scale.push_back(rms > 0.0 ? rms : 1.0);
  }
  return scaling;
}

/// Weighs each error against the size of the targets around it, so that weak shaking is learnt as
/// well as strong.
std::vector<float> weigh(const std::vector<float>& targets, std::size_t outputs, float floor) {
  constexpr float share = 1.0F / 200.0F;
  std::vector<float> level(targets.size());
  for (std::size_t i = 0; i < level.size(); ++i) {
    const float before = i < outputs ? 0.0F : level[i - outputs];
    level[i] = before + share * (targets[i] * targets[i] - before);
  }
  for (std::size_t i = level.size() - outputs; i-- > 0;) {
    level[i] = level[i + outputs] + share * (level[i] - level[i + outputs]);
  }
  for (float& value : level) value = (1.0F + floor * floor) / (value + floor * floor);
  return level;
}

Series to_series(const Sequence& sequence, const Model& model, float floor) {
  const Sizes& sizes = model.sizes;
  Series series = {.held_out = sequence.held_out};
  for (std::size_t copy = 1; copy < sizes.window; ++copy) {
    model.scaling.apply(std::span(sequence.samples).first(sizes.channels), series.samples);
  }
  model.scaling.apply(sequence.samples, series.samples);
  for (std::size_t i = 0; i < sequence.targets.size(); ++i) {
    series.targets.push_back(
        static_cast<float>(sequence.targets[i] / model.scaling.output_scale[i % sizes.outputs]));
  }
  series.importance = weigh(series.targets, sizes.outputs, floor);
  return series;
}

/// Gives the cells memories of 2 to `longest` steps from the start (Tallec and Ollivier 2018), and
/// no input at rest.
void set_biases(Model& model, float longest) {
  const Sizes& sizes = model.sizes;
  for (std::size_t layer = 0; layer < sizes.layers(); ++layer) {
    const std::size_t units = sizes.units[layer];
    float* const bias = model.weights[layer][sizes.inputs(layer)];
    for (std::size_t unit = 0; unit < units; ++unit) {
      const float forget = std::log(longest) * static_cast<float>(unit) / static_cast<float>(units);
      bias[unit] = -forget;
      bias[units + unit] = forget;
      bias[2 * units + unit] = 0.0F;
    }
  }
}

/// The named inputs that mostly stay as they are from one row to the next.
std::vector<std::size_t> find_held_channels(const TrainingSet& set) {
  std::vector<std::size_t> held;
  const std::size_t channels = set.shape.channels();
  for (std::size_t channel = set.shape.input(0); channel < channels; ++channel) {
    const Moments values = moments(set, &Sequence::samples, channel);
    std::ptrdiff_t votes = 0;
    for (const Sequence& sequence : set.sequences) {
      for (std::size_t i = channels + channel; i < sequence.samples.size(); i += channels) {
        const double change = std::abs(sequence.samples[i] - sequence.samples[i - channels]);
        votes += change < 0.01 * values.deviation() ? 1 : -1;
      }
    }
    if (values.vary() && votes > 0) held.push_back(channel);
  }
  return held;
}

/// As many as fit a fixed amount of arithmetic, or fewer if the data are soon learnt by heart.
std::size_t count_updates(const TrainingSet& set, const Recipe& recipe) {
  constexpr double work = 6e11;  // Weights times rows.
  constexpr double most_epochs = 1000.0;
  double rows = 0.0;
  for (const Sequence& sequence : set.sequences) rows += static_cast<double>(sequence.rows());
  double weights = 0.0;
  for (const Matrix& matrix : zero_weights(recipe.sizes)) {
    weights += static_cast<double>(matrix.values().size());
  }
  const auto update_rows = static_cast<double>(recipe.schedule.rows_in_update());
  const double affordable = std::clamp(work / weights / update_rows, 1000.0, 30'000.0);
  return static_cast<std::size_t>(std::min(affordable, 200.0 + most_epochs * rows / update_rows));
}

Recipe own_recipe(const TrainingSet& set) {
  return {.sizes = {.window = 2, .units = {32, 32}, .linear_path = true},
          .schedule = {.stretches = {.forgetful = set.sequences.front().step > 0.0,
                                     .held_channels = find_held_channels(set)}},
          .ignores_base_displacement = set.base_motion};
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
  Recipe recipe = options.paper_recipe ? paper_recipe() : own_recipe(set);
  Sizes& sizes = recipe.sizes;
  sizes.channels = set.shape.channels();
  sizes.outputs = set.shape.outputs;
  if (options.window > 0) sizes.window = options.window;
  if (!options.layers.empty()) sizes.units = options.layers;
  check_size(sizes.window, longest_window, "window");
  check_size(sizes.layers(), most_layers, "number of layers");
  for (const std::size_t units : sizes.units)
    check_size(units, most_units, "number of units in a layer");

  constexpr std::size_t largest_rotated = 400;
  for (std::size_t layer = 0; layer < sizes.layers(); ++layer) {
    if (sizes.inputs(layer) + 4 * sizes.units[layer] > largest_rotated && recipe.schedule.rotated) {
      recipe.schedule.rotated = false;
      recipe.schedule.rate = paper_recipe().schedule.rate;
    }
  }
  recipe.schedule.updates = count_updates(set, recipe);
  recipe.schedule.seed = options.seed;
  return recipe;
}

Lesson prepare(const TrainingSet& set, const Recipe& recipe) {
  if (std::ranges::none_of(set.sequences, [](const Sequence& sequence) {
        return std::ranges::count(sequence.held_out, false) > 0;
      })) {
    throw Error(ErrorKind::input, "no rows are left to train the LSTM on. Give a longer test.");
  }
  Random random(recipe.schedule.seed);
  Lesson lesson = {
      .model = {recipe.sizes, choose_scaling(set, recipe), random_weights(recipe.sizes, random)}};
  set_biases(lesson.model, recipe.memory);
  Matrix& output = lesson.model.weights.back();
  std::fill(output[0], output[recipe.sizes.inputs(recipe.sizes.layers()) + 1], 0.0F);
  for (const Sequence& sequence : set.sequences) {
    if (sequence.rows() > 0)
      lesson.series.push_back(to_series(sequence, lesson.model, recipe.floor));
  }
  return lesson;
}

}  // namespace seam::lstm
