#include "surrogate/lstm/runner.hpp"

#include <algorithm>

namespace seam::lstm {
namespace {

constexpr std::size_t steps_ahead = 6;
/// A history is played in blocks: long enough to reuse each layer's weights from the cache.
constexpr std::size_t block_steps = 192;

std::size_t count_early_inputs(const Sizes& sizes) {
  return sizes.window < 3 * steps_ahead ? 0 : (sizes.window - steps_ahead) * sizes.channels;
}

}  // namespace

Runner::Runner(const Sizes& sizes, const Weights& weights)
    : network_(std::make_shared<const Network>(sizes, weights)),
      memory_(sizes.memory()),
      step_(sizes, 1, 1),
      early_inputs_(count_early_inputs(sizes)),
      ahead_(early_inputs_ > 0 ? steps_ahead : 0, 4 * sizes.units[0]) {
  if (early_inputs_ > 0) filter_ = std::make_shared<const WindowFilter>(sizes, weights[0]);
}

void Runner::predict(std::span<const float> sample, std::span<float> outputs) {
  try_step(sample);
  std::copy_n(step_.outputs(0, 0), outputs.size(), outputs.begin());
}

void Runner::play(std::span<const float> samples, std::span<float> outputs) {
  const Sizes& sizes = network_->sizes();
  const std::size_t rows = samples.size() / sizes.channels;
  if (rows < 4 * steps_ahead) {
    for (std::size_t row = 0; row < rows; ++row) {
      try_step(samples.subspan(row * sizes.channels, sizes.channels));
      accept(step_, 1, outputs.subspan(row * sizes.outputs));
    }
    return;
  }
  Unrolled pass(sizes, 1, padded(std::min(rows, block_steps)));
  for (std::size_t row = 0; row < rows; row += block_steps) {
    const std::size_t steps = std::min(block_steps, rows - row);
    const auto windows = extend(samples.subspan(row * sizes.channels, steps * sizes.channels));
    pass.load(0, windows, memory_);
    if (filter_) filter_->apply(windows, pass.first_gates());
    pass.forward(*network_, steps, filter_ ? sizes.inputs(0) : 0);
    accept(pass, steps, outputs.subspan(row * sizes.outputs));
  }
}

std::span<const float> Runner::extend(std::span<const float> samples) {
  const Sizes& sizes = network_->sizes();
  samples_.resize((sizes.window - 1) * sizes.channels);
  if (steps_ == 0) {
    for (std::size_t i = 0; i < samples_.size(); ++i) samples_[i] = samples[i % sizes.channels];
    looked_ahead_at_.reset();
  }
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  return samples_;
}

void Runner::try_step(std::span<const float> sample) {
  if (tried_ && std::ranges::equal(sample, std::span(samples_).last(sample.size()))) return;
  step_.load(0, extend(sample), memory_);
  if (early_inputs_ > 0) look_ahead();
  step_.forward(*network_, 1, early_inputs_);
  tried_ = true;
}

void Runner::look_ahead() {
  const bool goes_on = looked_ahead_at_ && *looked_ahead_at_ + 1 >= steps_;
  for (std::size_t column = 0; column < ahead_.columns(); column += panel_width) {
    const std::size_t columns = std::min(panel_width, ahead_.columns() - column);
    const std::size_t row = (steps_ + column / panel_width) % steps_ahead;
    if (!goes_on || (row == 0 && looked_ahead_at_ != steps_)) {
      multiply({.left = {samples_.data(), network_->sizes().channels},
                .right = network_->matrix(0).from(0, column),
                .result = {ahead_[row] + column, ahead_.stride()},
                .rows = steps_ahead - row,
                .depth = early_inputs_,
                .columns = columns});
    }
    std::copy_n(ahead_[row] + column, columns, step_.first_gates()[0] + column);
  }
  looked_ahead_at_ = steps_;
}

void Runner::accept(const Unrolled& pass, std::size_t steps, std::span<float> outputs) {
  const Sizes& sizes = network_->sizes();
  for (std::size_t step = 0; step < steps; ++step) {
    std::copy_n(pass.outputs(step, 0), sizes.outputs, &outputs[step * sizes.outputs]);
  }
  pass.save(0, steps, memory_);
  samples_.erase(samples_.begin(),
                 samples_.begin() + static_cast<std::ptrdiff_t>(steps * sizes.channels));
  steps_ += steps;
  tried_ = false;
}

}  // namespace seam::lstm
