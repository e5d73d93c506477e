#include "surrogate/lstm/lesson.hpp"

#include "core/error.hpp"
#include "surrogate/lstm/moments.hpp"

namespace seam::lstm {
namespace {

Scaling choose_scaling(const TrainingSet& set, const Recipe& recipe) {
  Scaling scaling;
  for (std::size_t channel = 0; channel < set.shape.channels(); ++channel) {
    const Moments values = moments(set.sequences, &Sequence::samples, channel);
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
    const double rms = std::sqrt(moments(set.sequences, &Sequence::targets, output).mean_square);
    scaling.output_scale.push_back(rms > 0.0 ? rms : 1.0);
  }
  return scaling;
}

/// Weighs each error against the size of the targets around it, so that the strongest shaking does
/// not drown the rest. Weak motion gains little: there a laboratory's noise is all that is left.
std::vector<float> weigh(const std::vector<float>& targets, std::size_t outputs) {
  constexpr float share = 1.0F / 200.0F;
  std::vector<float> level(targets.size());
  for (std::size_t i = 0; i < level.size(); ++i) {
    const float before = i < outputs ? 0.0F : level[i - outputs];
    level[i] = before + share * (targets[i] * targets[i] - before);
  }
  for (std::size_t i = level.size() - outputs; i-- > 0;) {
    level[i] = level[i + outputs] + share * (level[i] - level[i + outputs]);
  }
  for (float& value : level) value = 2.0F / (1.0F + value);
  return level;
}

Series to_series(const Sequence& sequence, const Model& model) {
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
  series.importance = weigh(series.targets, sizes.outputs);
  return series;
}

/// Gives the cells memories of 2 to 30 steps from the start (Tallec and Ollivier 2018), and
/// no input at rest.
void set_biases(Model& model) {
  constexpr float longest = 30.0F;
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

}  // namespace

Lesson prepare(const TrainingSet& set, const Recipe& recipe) {
  if (std::ranges::none_of(set.sequences, [](const Sequence& sequence) {
        return std::ranges::count(sequence.held_out, false) > 0;
      })) {
    throw Error(ErrorKind::input, "no rows are left to train the LSTM on. Give a longer test.");
  }
  Random random(recipe.schedule.seed);
  Lesson lesson = {
      .model = {recipe.sizes, choose_scaling(set, recipe), random_weights(recipe.sizes, random)}};
  set_biases(lesson.model);
  Matrix& output = lesson.model.weights.back();
  std::fill(output[0], output[recipe.sizes.inputs(recipe.sizes.layers()) + 1], 0.0F);
  for (const Sequence& sequence : set.sequences) {
    if (sequence.rows() > 0) lesson.series.push_back(to_series(sequence, lesson.model));
  }
  return lesson;
}

}  // namespace seam::lstm
