#include "surrogate/passive_fit.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/bandwidth.hpp"
#include "surrogate/features.hpp"

namespace seam {
namespace {

constexpr std::size_t rows_per_recording = 2000;
/// One of each sign, since no weight is negative.
constexpr std::size_t offsets = 2;

/// Driven by the base's acceleration, each gives the absolute acceleration of an oscillator's mass.
std::vector<Feature> oscillators(double frequency) {
  std::vector<Feature> features;
  for (double ratio = 0.4; ratio < 6.0 && frequency > 0.0; ratio *= 1.06) {
    for (const double shape : PassiveFit::damping_ratios)
      features.push_back({Operator::swing, 0, {}, 1.0 / (ratio * frequency), shape});
  }
  return features;
}

double peak_in(std::span<const Recording> recordings, std::size_t channel) {
  double peak = 0.0;
  for (const Recording& recording : recordings) {
    const Vector& readings = recording.readings;
    for (std::size_t i = channel; i < readings.size(); i += recording.layout.reading_size())
      peak = std::max(peak, std::abs(readings[i]));
  }
  return peak;
}

/// Driven by a reading. Other axes may add to the force with either sign.
std::vector<Feature> links_of(std::span<const Recording> recordings, std::size_t axis) {
  const std::size_t u = Shape::displacement(axis);
  const std::size_t v = Shape::velocity(axis);
  const double stroke = peak_in(recordings, u);
  const double speed = recordings.front().layout.has_time ? peak_in(recordings, v) : 0.0;
  std::vector<Feature> links = {{.channel = u}, {.channel = v}};
  for (double share = 1.0; share > 0.004 && stroke > 0.0; share /= 1.2)
    links.push_back({Operator::stop, u, {}, share * stroke});
  for (double share = 1.0; share > 0.004 && speed > 0.0; share /= 2.0) {
    links.push_back({Operator::saturation, v, {}, share * speed});
    if (stroke > 0.0) links.push_back({Operator::lag, v, {}, 4.0 * share * stroke / speed});
  }
  for (std::size_t other = 0; other < recordings.front().layout.axes; ++other) {
    if (other == axis) continue;
    for (const double sign : {1.0, -1.0}) {
      links.push_back({.channel = Shape::displacement(other), .spread = sign});
      links.push_back({.channel = Shape::velocity(other), .spread = sign});
    }
  }
  return links;
}

Dense regressors(const Recording& recording, std::size_t axis, const std::vector<Feature>& swings,
                 const std::vector<Feature>& links, std::size_t columns) {
  const ModelLayout& layout = recording.layout;
  const std::size_t stride = 1 + recording.rows() / rows_per_recording;
  Dense rows((recording.rows() + stride - 1) / stride, columns);
  const double weight = 1.0 / std::sqrt(static_cast<double>(rows.rows()));
  Vector values(columns);
  const std::span<double> of_swings = std::span(values).subspan(1, swings.size());
  const std::span<double> of_links = std::span(values).last(links.size() + 1).first(links.size());
  if (!links.empty()) std::ranges::copy(std::array{1.0, -1.0}, &values[1 + swings.size()]);
  FeatureBank swing_bank(swings);
  FeatureBank link_bank(links);
  swing_bank.advance(std::array{0.0}, 0.0, of_swings);
  for (std::size_t row = 0; row < recording.rows(); ++row) {
    const auto reading = std::span(recording.readings).subspan(row * layout.reading_size());
    values.front() = layout.felt_acceleration(reading, axis);
    swing_bank.advance(std::span(values).first(1), recording.step, of_swings);
    link_bank.advance(reading, row == 0 ? 0.0 : recording.step, of_links);
    if (row % stride != 0) continue;
    values.back() = recording.outputs[row * layout.outputs.size() + axis];
    for (std::size_t j = 0; j < columns; ++j) rows(row / stride, j) = weight * values[j];
  }
  return rows;
}

}  // namespace

PassiveFit::PassiveFit(std::span<const Recording> recordings, std::size_t axis, Elements elements) {
  const std::vector<Feature> swings = oscillators(elements.frequency);
  const auto links = elements.links ? links_of(recordings, axis) : std::vector<Feature>();
  masses_ = 1 + swings.size();
  const std::size_t columns = masses_ + (elements.links ? offsets + links.size() : 0) + 1;
  gram_ = Dense(columns, columns);
  for (const Recording& recording : recordings)
    add_gram(regressors(recording, axis, swings, links, columns), gram_);
}

PassiveFit::Solution PassiveFit::solve(Choice choice) const {
  const std::size_t force = gram_.rows() - 1;
  const std::size_t first = choice.mass ? 0 : 1;
  const std::size_t end = choice.links ? force : std::min(force, masses_ + offsets);
  const double sign = choice.reversed ? -1.0 : 1.0;
  Vector weights(force);
  const auto slope_of = [&](std::size_t i) {
    double slope = sign * gram_(force, i);
    for (std::size_t j = first; j < end; ++j)
      slope -= gram_(std::max(i, j), std::min(i, j)) * weights[j];
    return slope;
  };
  // Coordinate descent.
  for (int sweep = 0; sweep < 3000; ++sweep) {
    for (std::size_t i = first; i < end; ++i) {
      if (gram_(i, i) > 0.0) weights[i] = std::max(0.0, weights[i] + slope_of(i) / gram_(i, i));
    }
  }
  double variance = gram_(force, force);
  double left = variance;
  for (std::size_t i = first; i < end; ++i)
    left -= weights[i] * (sign * gram_(force, i) + slope_of(i));
  if (force > masses_) variance -= std::pow(gram_(force, masses_), 2) / gram_(masses_, masses_);
  weights.resize(masses_);
  // Of a constant force, rounding is all that is left.
  const bool varies = variance > 1e-12 * gram_(force, force);
  return {weights, varies ? std::max(0.0, left / variance) : 0.0};
}

double force_frequency(std::span<const Recording> recordings) {
  TrainingSet set{recordings.front().layout.shape()};
  for (const Recording& recording : recordings)
    set.sequences.push_back(
        {recording.step, {}, recording.outputs, std::vector<bool>(recording.rows())});
  return mean_frequency(set, bandwidth_step(set));
}

}  // namespace seam
