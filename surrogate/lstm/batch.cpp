#include "surrogate/lstm/batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace seam::lstm {
namespace {

constexpr std::array<float, 4> third_difference = {-1.0F, 3.0F, -3.0F, 1.0F};
constexpr float smoothing = 0.05F;

constexpr double longest_mean_wait = 2048.0;  // In rows, for a lane to forget.
constexpr std::size_t level_rows = 32;        // Over which it judges how quiet all is.

}  // namespace

Batch::Batch(const Sizes& sizes, std::span<const Series> series, const Stretches& stretches,
             std::uint64_t seed)
    : series_(series),
      steps_(stretches.steps),
      forgetful_lanes_(stretches.forgetful_lanes),
      held_channels_(stretches.held_channels),
      random_(seed),
      lanes_(lanes + (held_channels_.empty() ? 0 : third_difference.size())),
      pass_(sizes, lanes_.size(), steps_),
      backpropagation_(sizes, lanes_.size(), steps_) {
  std::vector<const Series*> usable;
  double sum = 0.0;
  for (const Series& one : series) {
    const auto fitted = static_cast<double>(std::ranges::count(one.held_out, false));
    if (fitted > 0.0) {
      usable.push_back(&one);
      sum += 1.0 / fitted;
    }
    odds_.push_back(sum);
  }
  for (Lane& lane : lanes_) {
    lane.series = usable[random_.index(usable.size())];
    lane.row = random_.index(lane.series->rows());
    lane.memory.resize(sizes.memory());
  }
}

void Batch::advance(const Network& network, const Weights& weights) {
  const Sizes& sizes = network.sizes();
  for (std::size_t index = 0; index < lanes; ++index) {
    Lane& lane = lanes_[index];
    choose_stretch(lane);
    if (index < forgetful_lanes_) maybe_forget(lane, sizes.outputs);
    if (lane.age == 0) std::ranges::fill(lane.memory, 0.0F);
    pass_.load(index, lane.series->windows(sizes, lane.row, lane.steps), lane.memory);
  }
  if (!held_channels_.empty()) load_probes(sizes);

  pass_.forward(network, steps_);
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    pass_.save(index, lanes_[index].steps, lanes_[index].memory);
  }

  for (std::size_t index = 0; index < lanes; ++index) compare(index, sizes.outputs);
  // The closer the fit, the less smoothness may cost of it.
  if (!held_channels_.empty()) compare_probes(sizes.outputs, smoothing * std::sqrt(usual_error_));
  gradient_ = &backpropagation_.differentiate(pass_, weights);
}

void Batch::choose_stretch(Lane& lane) {
  lane.row += lane.steps;
  lane.age += lane.steps;
  lane.steps = steps_;
  if (lane.row == lane.series->rows()) {
    const auto drawn = std::ranges::lower_bound(odds_, (1.0 - random_.uniform()) * odds_.back());
    lane.series = &series_[static_cast<std::size_t>(drawn - odds_.begin())];
    lane.row = 0;
    // So that the cuts between stretches fall elsewhere each time.
    if (lane.series->rows() > steps_) lane.steps -= random_.index(steps_);
    lane.age = 0;
    lane.recent_error.reset();
  }
  lane.steps = std::min(lane.steps, lane.series->rows() - lane.row);
}

void Batch::maybe_forget(Lane& lane, std::size_t outputs) {
  if (lane.age < level_rows) return;
  const auto last =
      std::span(lane.series->targets).first(lane.row * outputs).last(level_rows * outputs);
  const float level = std::transform_reduce(last.begin(), last.end(), last.begin(), 0.0F) /
                      static_cast<float>(last.size());
  const double mean_wait = longest_mean_wait * std::min(1.0F, std::sqrt(level));
  if (random_.uniform() * mean_wait > static_cast<double>(steps_)) return;
  lane.age = 0;
  lane.recent_error = level;
}

void Batch::compare(std::size_t index, std::size_t outputs) {
  Lane& lane = lanes_[index];
  const float share = 1.0F / static_cast<float>(lanes * steps_ * outputs);
  for (std::size_t step = 0; step < steps_; ++step) {
    const std::size_t row = lane.row + step;
    float* const by_outputs = backpropagation_.by_outputs(step, index);
    std::fill_n(by_outputs, outputs, 0.0F);
    if (step >= lane.steps || lane.series->held_out[row]) continue;
    const float trust =
        lane.recent_error > usual_error_ ? std::sqrt(usual_error_ / *lane.recent_error) : 1.0F;
    float squared = 0.0F;
    for (std::size_t output = 0; output < outputs; ++output) {
      const std::size_t at = row * outputs + output;
      const float error = pass_.outputs(step, index)[output] - lane.series->targets[at];
      const float weighed = lane.series->importance[at] * error;
      by_outputs[output] = 2.0F * trust * share * weighed;
      squared += weighed * error / static_cast<float>(outputs);
    }
    if (lane.recent_error) {
      *lane.recent_error += (squared - *lane.recent_error) / 8.0F;
    } else {
      usual_error_ += (squared - usual_error_) / 8192.0F;
    }
  }
}

float Batch::draw_level(std::size_t channel, std::size_t channels) {
  const auto draw = [&] {
    const Series& series = series_[random_.index(series_.size())];
    return series.samples[random_.index(series.rows()) * channels + channel];
  };
  const float one = draw();
  const float other = draw();
  return std::lerp(one, other, static_cast<float>(0.25 * random_.uniform()));
}

void Batch::load_probes(const Sizes& sizes) {
  const Lane& leader = lanes_[0];
  std::vector<std::array<float, 2>> ends;
  for (const std::size_t channel : held_channels_) {
    ends.push_back({draw_level(channel, sizes.channels), draw_level(channel, sizes.channels)});
  }
  const auto motion = leader.series->windows(sizes, leader.row, leader.steps);
  std::vector<float> samples(motion.begin(), motion.end());
  for (std::size_t probe = 0; probe < third_difference.size(); ++probe) {
    for (std::size_t held = 0; held < ends.size(); ++held) {
      const float level = std::lerp(ends[held][0], ends[held][1], static_cast<float>(probe) / 3.0F);
      for (std::size_t i = held_channels_[held]; i < samples.size(); i += sizes.channels) {
        samples[i] = level;
      }
    }
    Lane& lane = lanes_[lanes + probe];
    lane.steps = leader.steps;
    if (leader.age == 0) std::ranges::fill(lane.memory, 0.0F);
    pass_.load(lanes + probe, samples, lane.memory);
  }
}

void Batch::compare_probes(std::size_t outputs, float importance) {
  const float share = importance / static_cast<float>(steps_ * outputs);
  for (std::size_t step = 0; step < steps_; ++step) {
    for (std::size_t output = 0; output < outputs; ++output) {
      float difference = 0.0F;
      for (std::size_t probe = 0; probe < third_difference.size(); ++probe) {
        difference += third_difference[probe] * pass_.outputs(step, lanes + probe)[output];
      }
      for (std::size_t probe = 0; probe < third_difference.size(); ++probe) {
        backpropagation_.by_outputs(step, lanes + probe)[output] =
            step < lanes_[0].steps ? 2.0F * share * difference * third_difference[probe] : 0.0F;
      }
    }
  }
}

}  // namespace seam::lstm
