#include "surrogate/levels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/signals/error_measures.hpp"
#include "surrogate/bandwidth.hpp"
#include "surrogate/dense.hpp"

namespace seam {
namespace {

using Shares = std::array<double, most_levels>;

/// Adds `factor` times the slope at `levels[at]` of the parabola through its nearest three.
void add_slope(const Vector& levels, std::size_t at, double factor, Shares& shares) {
  const std::size_t first = std::clamp<std::size_t>(at, 1, levels.size() - 2) - 1;
  for (std::size_t i = 0; i < 3; ++i) {
    const double own = levels[first + i];
    const double second = levels[first + (i + 1) % 3];
    const double third = levels[first + (i + 2) % 3];
    shares[first + i] +=
        factor * (2.0 * levels[at] - second - third) / ((own - second) * (own - third));
  }
}

/// How much each level's output counts at this value of the input. Straight beyond the ends.
Shares shares_at(const Vector& levels, double value) {
  std::size_t upper = 1;
  while (upper + 1 < levels.size() && levels[upper] < value) ++upper;
  const double gap = levels[upper] - levels[upper - 1];
  const double t = (value - levels[upper - 1]) / gap;
  const bool is_curved = levels.size() > 2 && t > 0.0 && t < 1.0;
  Shares shares{};
  shares[upper] = is_curved ? t * t * (3.0 - 2.0 * t) : t;
  shares[upper - 1] = 1.0 - shares[upper];
  if (is_curved) {
    add_slope(levels, upper - 1, gap * t * (1.0 - t) * (1.0 - t), shares);
    add_slope(levels, upper, -gap * t * t * (1.0 - t), shares);
  }
  return shares;
}

class AcrossLevels : public Predictor {
 public:
  /// `predictors` has one for each level.
  AcrossLevels(std::vector<std::unique_ptr<Predictor>> predictors, const Shape& shape,
               Levels levels)
      : predictors_(std::move(predictors)), shape_(shape), levels_(std::move(levels)) {}

  std::unique_ptr<Predictor> clone() const override {
    std::vector<std::unique_ptr<Predictor>> copies;
    for (const auto& predictor : predictors_) copies.push_back(predictor->clone());
    return std::make_unique<AcrossLevels>(std::move(copies), shape_, levels_);
  }

  void predict(std::span<const double> sample, double time_step,
               std::span<double> outputs) override {
    const Shares shares = shares_at(levels_.values, sample[levels_.channel]);
    std::ranges::fill(outputs, 0.0);
    answers_.resize(outputs.size());
    for (std::size_t level = 0; level < predictors_.size(); ++level) {
      if (shares[level] == 0.0) continue;
      predictors_[level]->predict(held_at(level, sample), time_step, answers_);
      add_scaled(outputs, shares[level], answers_);
    }
  }

  void advance(std::span<const double> sample, double time_step) override {
    for (std::size_t level = 0; level < predictors_.size(); ++level)
      predictors_[level]->advance(held_at(level, sample), time_step);
  }

  void play(std::span<const double> samples, double time_step, std::span<double> outputs) override {
    for (std::size_t row = 0; row < outputs.size() / shape_.outputs; ++row) {
      const auto sample = samples.subspan(row * shape_.channels(), shape_.channels());
      predict(sample, time_step, outputs.subspan(row * shape_.outputs, shape_.outputs));
      advance(sample, time_step);
    }
  }

  void save(v1::Model& model) const override { predictors_.front()->save(model); }

 private:
  std::span<const double> held_at(std::size_t level, std::span<const double> sample) {
    sample_.assign(sample.begin(), sample.end());
    sample_[levels_.channel] = levels_.values[level];
    return sample_;
  }

  std::vector<std::unique_ptr<Predictor>> predictors_;
  Shape shape_;
  Levels levels_;
  Vector sample_;
  Vector answers_;
};

}  // namespace

bool changes_in_a_test(const TrainingSet& set, std::size_t channel) {
  const double clear_change = 0.2 * channel_extent(set, channel).half_width();
  for (const Sequence& sequence : set.sequences) {
    for (std::size_t i = channel; i < sequence.samples.size(); i += set.shape.channels()) {
      if (std::abs(sequence.samples[i] - sequence.samples[channel]) > clear_change) return true;
    }
  }
  return false;
}

Levels find_levels(const TrainingSet& set) {
  for (std::size_t channel = set.shape.input(0); channel < set.shape.channels(); ++channel) {
    if (changes_in_a_test(set, channel)) continue;
    Vector values;
    for (const Sequence& sequence : set.sequences)
      values.push_back(sequence.samples[sequence.rows() / 2 * set.shape.channels() + channel]);
    std::ranges::sort(values);
    const double resolution = 0.04 * (values.back() - values.front());
    const auto are_one = [&](double lower, double upper) { return upper - lower <= resolution; };
    values.erase(std::unique(values.begin(), values.end(), are_one), values.end());
    if (values.size() >= 2 && values.size() <= most_levels) return {channel, values};
  }
  return {};
}

std::unique_ptr<Predictor> across_levels(std::unique_ptr<Predictor> predictor, const Shape& shape,
                                         const Levels& levels) {
  if (levels.values.empty()) return predictor;
  std::vector<std::unique_ptr<Predictor>> copies(levels.values.size());
  for (auto& copy : copies) copy = predictor->clone();
  return std::make_unique<AcrossLevels>(std::move(copies), shape, levels);
}

bool is_smooth_across(const Levels& levels, const Predictor& predictor, const TrainingSet& set) {
  constexpr std::size_t most_rows = 20'000;
  const std::size_t width = set.shape.channels();
  double size = HUGE_VAL;
  for (std::size_t i = 0; i < set.shape.outputs; ++i)
    size = std::min(size, output_extent(set, i).half_width());
  for (std::size_t gap = 1; gap < levels.values.size(); ++gap) {
    const Sequence& sequence = set.sequences[gap * set.sequences.size() / levels.values.size()];
    const std::size_t rows = std::min(most_rows, sequence.rows());
    Vector samples(sequence.samples.data(), sequence.samples.data() + rows * width);
    for (std::size_t i = levels.channel; i < samples.size(); i += width)
      samples[i] = std::midpoint(levels.values[gap - 1], levels.values[gap]);
    Vector alone(rows * set.shape.outputs);
    Vector spline = alone;
    predictor.clone()->play(samples, sequence.step, alone);
    across_levels(predictor.clone(), set.shape, levels)->play(samples, sequence.step, spline);
    if (!(measure_error(alone, spline).rmse < 0.005 * size)) return false;
  }
  return true;
}

}  // namespace seam
