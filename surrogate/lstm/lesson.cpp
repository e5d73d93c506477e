#include "surrogate/lstm/lesson.hpp"

#include "core/error.hpp"
#include "surrogate/bandwidth.hpp"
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
/// not drown the rest.
std::vector<float> weigh(const std::vector<float>& targets, std::size_t outputs, float weakest) {
  constexpr float share = 1.0F / 200.0F;
  std::vector<float> level(targets.size());
  for (std::size_t i = 0; i < level.size(); ++i) {
    const float before = i < outputs ? 0.0F : level[i - outputs];
    level[i] = before + share * (targets[i] * targets[i] - before);
  }
  for (std::size_t i = level.size() - outputs; i-- > 0;) {
    level[i] = level[i + outputs] + share * (level[i] - level[i + outputs]);
  }
  for (float& value : level) value = (1.0F + weakest) / (weakest + value);
  return level;
}

Series to_series(const Sequence& sequence, const Model& model, float weakest) {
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
  series.importance = weigh(series.targets, sizes.outputs, weakest);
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

/// Couples the first layer's cells in pairs that turn, in a step, by angles from below `usual_turn`
/// to four times it. While small, a pair's cells follow c <- (f + i o W) c, with its gates f, i and
/// o and its weights W; here that is a rotation, slightly damped.
void set_oscillators(Model& model, float usual_turn) {
  constexpr float gate_bias = 1.0F;
  constexpr float damping_ratio = 0.02F;
  constexpr float input_share = 0.3F;  // A resonance would otherwise saturate its cells.
  const float gate = 1.0F / (1.0F + std::exp(-gate_bias));
  const std::size_t units = model.sizes.units[0];
  const std::size_t inputs = model.sizes.inputs(0);
  const std::size_t pairs = 2 * units / 5;
  Matrix& weights = model.weights[0];
  for (std::size_t unit = 0; unit < 2 * pairs; ++unit) {
    const std::size_t pair = unit / 2;
    const float place = static_cast<float>(pair) / static_cast<float>(pairs);
    const float turn = 0.65F * usual_turn * std::pow(6.5F, place);
    const float kept = std::exp(-damping_ratio * turn);
    for (const std::size_t open : {0, 1, 3}) weights[inputs][open * units + unit] = gate_bias;
    const std::size_t cell = 2 * units + unit;
    for (std::size_t row = 0; row < inputs; ++row) weights[row][cell] *= input_share;
    const auto from = [&](std::size_t other) -> float& {
      return weights[inputs + 1 + other][cell];
    };
    for (std::size_t other = 0; other < units; ++other) from(other) = 0.0F;
    from(unit) = (kept * std::cos(turn) - gate) / (gate * gate);
    from(unit ^ 1U) = (unit % 2 == 0 ? -kept : kept) * std::sin(turn) / (gate * gate);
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
  if (recipe.starts_ringing) {
    const double step = set.sequences.front().step;
    set_oscillators(lesson.model, static_cast<float>(step * mean_frequency(set, step)));
  }
  Matrix& output = lesson.model.weights.back();
  std::fill(output[0], output[recipe.sizes.inputs(recipe.sizes.layers()) + 1], 0.0F);
  for (const Sequence& sequence : set.sequences) {
    if (sequence.rows() > 0)
      lesson.series.push_back(to_series(sequence, lesson.model, recipe.weakest_level));
  }
  return lesson;
}

}  // namespace seam::lstm
