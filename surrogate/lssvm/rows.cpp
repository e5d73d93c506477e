#include "surrogate/lssvm/rows.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "surrogate/bandwidth.hpp"

namespace seam::lssvm {
namespace {

// Excerpts cost some accuracy, so they begin only where a search would take minutes.
constexpr std::size_t most_steps_taken_whole = 1'200'000;
constexpr std::size_t excerpts_in_all = 80;

/// The weighted mean and standard deviation.
std::pair<double, double> moments(std::span<const double> values, const Vector& weights) {
  double mean = 0.0;
  double variance = 0.0;
  for (std::size_t i = 0; i < values.size(); ++i) mean += weights[i] * weights[i] * values[i];
  for (std::size_t i = 0; i < values.size(); ++i)
    variance += std::pow(weights[i] * (values[i] - mean), 2);
  return {mean, std::sqrt(variance)};
}

bool varies(double mean, double spread) { return spread > 1e-9 * std::abs(mean); }

}  // namespace

RowSampler::RowSampler(const TrainingSet& set, std::size_t output, std::size_t most_rows,
                       double longest_step, Split split, Reach reach)
    : set_(set), split_(split) {
  constexpr std::size_t fewest_rows = 20;
  const std::size_t share = std::max(fewest_rows, most_rows / set.sequences.size());
  std::size_t all_steps = 0;
  for (const Sequence& sequence : set.sequences) {
    const double stride = sequence.step > 0.0 ? longest_step / sequence.step + 1e-6 : 1.0;
    walks_.push_back({std::clamp<std::size_t>(static_cast<std::size_t>(stride), 1,
                                              1 + sequence.rows() / share)});
    all_steps += steps_in(sequence, walks_.back().stride);
  }
  const bool is_cut = reach == Reach::excerpts && all_steps > most_steps_taken_whole;
  const std::size_t excerpts = std::max<std::size_t>(2, excerpts_in_all / walks_.size());
  const double leap_time =
      is_cut && longest_step > 0.0 ? 0.3 / mean_frequency(set, longest_step) : 0.0;
  for (std::size_t i = 0; i < walks_.size(); ++i) {
    const Sequence& sequence = set.sequences[i];
    Walk& walk = walks_[i];
    const double step = sequence.step * static_cast<double>(walk.stride);
    const auto leap = static_cast<std::size_t>(step > 0.0 ? std::max(1.0, leap_time / step) : 1.0);
    walk.route = is_cut ? excerpts_of(sequence, set.shape, output, walk.stride, excerpts, leap)
                        : Route{{.end = steps_in(sequence, walk.stride)}};
    pick_rows(sequence, output, share, walk);
  }
  for (Rows* rows : {&rows_.fitted, &rows_.held_out}) {
    const double norm = std::sqrt(dot(rows->weights, rows->weights));
    for (double& weight : rows->weights) weight /= norm;
  }
  std::tie(mean_, spread_) = moments(rows_.fitted.targets, rows_.fitted.weights);
  if (!varies(mean_, spread_)) spread_ = 1.0;
  for (Rows* rows : {&rows_.fitted, &rows_.held_out}) {
    for (double& target : rows->targets) target = (target - mean_) / spread_;
  }
}

void RowSampler::pick_rows(const Sequence& sequence, std::size_t output, std::size_t most_rows,
                           Walk& walk) {
  std::size_t available = 0;
  for (const Leg& leg : walk.route) available += leg.end - leg.first;
  const double spacing =
      std::max(1.0, static_cast<double>(available) / static_cast<double>(most_rows));
  auto leg = walk.route.begin();
  std::size_t passed = 0;  // Of the available steps, those of earlier legs.
  for (double interval = 0.0;; ++interval) {
    // An even spacing could lock on to one phase of a periodic test.
    const double first = std::floor(interval * spacing);
    const double width = std::floor((interval + 1.0) * spacing) - first;
    const auto index =
        static_cast<std::size_t>(first + width * std::fmod(interval * std::numbers::phi, 1.0));
    if (index >= available) break;
    for (; index - passed >= leg->end - leg->first; ++leg) passed += leg->end - leg->first;
    const std::size_t step = leg->first + index - passed;
    const std::size_t row = step * walk.stride;
    const auto part = split_ == Split::as_marked && sequence.held_out[row] ? &SplitRows::held_out
                                                                           : &SplitRows::fitted;
    Rows& rows = rows_.*part;
    walk.picks.push_back({step, part, rows.size()});
    rows.targets.push_back(sequence.targets[row * set_.shape.outputs + output]);
  }
  for (Rows* rows : {&rows_.fitted, &rows_.held_out}) {
    const auto added = static_cast<double>(rows->size() - rows->weights.size());
    rows->weights.resize(rows->size(), 1.0 / std::sqrt(added));
  }
}

void RowSampler::fill_columns(std::span<const Feature> features, std::size_t first_column,
                              SplitRows& rows) const {
  const std::size_t width = set_.shape.channels();
  Vector values(features.size());
  Vector still(width);
  const auto at_rest = [&](std::span<const double> sample) -> std::span<const double> {
    std::ranges::copy(sample, still.begin());
    for (std::size_t axis = 0; axis < set_.shape.axes; ++axis)
      still[Shape::velocity(axis)] = still[Shape::acceleration(axis)] = 0.0;
    return still;
  };
  for (std::size_t i = 0; i < walks_.size(); ++i) {
    const auto& [stride, route, picks] = walks_[i];
    const std::span<const double> samples = set_.sequences[i].samples;
    const double time_step = set_.sequences[i].step * static_cast<double>(stride);
    FeatureBank bank(features);
    auto pick = picks.begin();
    for (const Leg& leg : route) {
      std::size_t move = 0;
      for (std::size_t step = leg.start; step < leg.end && pick != picks.end();
           move = leg.move_from(step), step += move) {
        const auto sample = samples.subspan(step * stride * width, width);
        bank.advance(move == 0 && step > 0 ? at_rest(sample) : sample,
                     time_step * static_cast<double>(move), values);
        if (step != pick->step) continue;
        Dense& target = (rows.*pick->part).features;
        for (std::size_t j = 0; j < values.size(); ++j)
          target(pick->place, first_column + j) = values[j];
        ++pick;
      }
    }
  }
}

SplitRows RowSampler::sample(std::span<const Feature> features) const {
  constexpr std::size_t group = 12;
  SplitRows rows = rows_;
  rows.fitted.features = Dense(rows.fitted.size(), features.size());
  rows.held_out.features = Dense(rows.held_out.size(), features.size());
  for_each_in_parallel((features.size() + group - 1) / group, [&](std::size_t i) {
    const std::size_t first = i * group;
    fill_columns(features.subspan(first, std::min(group, features.size() - first)), first, rows);
  });
  return rows;
}

void RowSampler::standardise(std::vector<Feature>& features) const {
  const Rows rows = sample(features).fitted;
  for (std::size_t j = 0; j < features.size(); ++j) {
    const auto [mean, spread] = moments(rows.features.column(j), rows.weights);
    features[j].mean += mean * features[j].spread;
    features[j].spread *= spread;
  }
  std::erase_if(features,
                [](const Feature& feature) { return !varies(feature.mean, feature.spread); });
}

void RowSampler::restore_units(Vector& weights) const {
  for (double& weight : weights) weight *= spread_;
  weights.front() += mean_;
}

}  // namespace seam::lssvm
