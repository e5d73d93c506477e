#include "surrogate/any_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace seam {
namespace {

constexpr double rounding = 1e-6;  // Of a step.
constexpr double most_steps_at_once = 1e5;
constexpr double most_resampled_steps = 2e7;

void append_between(std::span<const double> from, std::span<const double> to, double share,
                    Vector& rows) {
  for (std::size_t i = 0; i < from.size(); ++i) rows.push_back(std::lerp(from[i], to[i], share));
}

/// Counts off whole steps along intervals of any length.
class Ticker {
 public:
  /// The part of a step since the last whole one.
  double elapsed() const { return elapsed_; }

  /// Calls `tick(share)` for each whole step, with how far along the interval it falls.
  template <typename Tick>
  void pass(double steps, Tick tick) {
    if (!(steps <= most_steps_at_once)) {
      throw Error(
          ErrorKind::numerical,
          "One step asks for {:g} of the model's own; the limit is {:g}. Take smaller steps.",
          steps, most_steps_at_once);
    }
    double reached = 1.0 - elapsed_;
    for (; reached <= steps + rounding; ++reached) tick(std::min(1.0, reached / steps));
    elapsed_ = steps + 1.0 - reached;
    if (elapsed_ < rounding) elapsed_ = 0.0;
  }

 private:
  double elapsed_ = 0.0;
};

class AnyStep : public Predictor {
 public:
  AnyStep(std::unique_ptr<SampledPredictor> sampled, const Shape& shape, Pace pace)
      : sampled_(std::move(sampled)), shape_(shape), pace_(std::move(pace)) {}

  std::unique_ptr<Predictor> clone() const override {
    auto copy = std::make_unique<AnyStep>(sampled_->clone(), shape_, pace_);
    copy->state_ = state_;
    return copy;
  }

  void predict(std::span<const double> sample, double time_step,
               std::span<double> outputs) override {
    if (state_.last.empty()) return sampled_->predict(sample, outputs);
    const double share =
        state_.ticker.elapsed() + pace_.steps_between(state_.last, sample, time_step);
    if (share > 1.0 + rounding) {
      const std::unique_ptr<Predictor> trial = clone();
      trial->advance(sample, time_step);
      return trial->predict(sample, 0.0, outputs);
    }
    if (share > 0.0) {
      rows_.assign(sample.begin(), sample.end());
      for (std::size_t i = 0; i < shape_.input(0); ++i)
        rows_[i] = state_.fed[i] + (sample[i] - state_.fed[i]) / share;
      sampled_->predict(rows_, outputs);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i] =
          share > 0.0 ? std::lerp(state_.answered[i], outputs[i], share) : state_.answered[i];
  }

  void advance(std::span<const double> sample, double time_step) override {
    rows_.clear();
    collect(sample, time_step);
    feed();
  }

  void play(std::span<const double> samples, double time_step, std::span<double> outputs) override {
    const std::size_t width = shape_.channels();
    const std::size_t rows = samples.size() / width;
    const double steps = time_step > 0.0 ? time_step / pace_.step : 0.0;
    if (steps < 0.5 || std::abs(steps - std::round(steps)) > rounding * rounding ||
        state_.last.empty() || state_.ticker.elapsed() > 0.0) {
      for (std::size_t row = 0; row < rows; ++row) {
        predict(samples.subspan(row * width, width), time_step,
                outputs.subspan(row * shape_.outputs, shape_.outputs));
        advance(samples.subspan(row * width, width), time_step);
      }
      return;
    }
    // Every row falls on one of the model's steps, so they go through in batches.
    const auto in_a_row = static_cast<std::size_t>(std::lround(steps));
    const std::size_t batch = 1 + static_cast<std::size_t>(most_steps_at_once) / in_a_row;
    for (std::size_t first = 0; first < rows; first += batch) {
      const std::size_t count = std::min(batch, rows - first);
      rows_.clear();
      for (std::size_t row = first; row < first + count; ++row)
        collect(samples.subspan(row * width, width), time_step);
      feed();
      for (std::size_t row = 0; row < count; ++row) {
        std::copy_n(&answers_[((row + 1) * in_a_row - 1) * shape_.outputs], shape_.outputs,
                    &outputs[(first + row) * shape_.outputs]);
      }
    }
  }

  void save(v1::Model& model) const override { sampled_->save(model); }

 private:
  struct State {
    Ticker ticker;
    Vector last;      // The last sample; empty at rest.
    Vector fed;       // The last that the network took,
    Vector answered;  // and its outputs.
  };

  /// Adds to `rows_` the model's steps up to `sample`.
  void collect(std::span<const double> sample, double time_step) {
    if (state_.last.empty()) {
      rows_.assign(sample.begin(), sample.end());
    } else {
      state_.ticker.pass(pace_.steps_between(state_.last, sample, time_step),
                         [&](double share) { append_between(state_.last, sample, share, rows_); });
    }
    state_.last.assign(sample.begin(), sample.end());
  }

  void feed() {
    if (rows_.empty()) return;
    answers_.resize(rows_.size() / shape_.channels() * shape_.outputs);
    sampled_->play(rows_, answers_);
    const auto keep_last = [](std::span<const double> rows, std::size_t width, Vector& row) {
      row.assign(rows.last(width).begin(), rows.end());
    };
    keep_last(rows_, shape_.channels(), state_.fed);
    keep_last(answers_, shape_.outputs, state_.answered);
  }

  std::unique_ptr<SampledPredictor> sampled_;
  Shape shape_;
  Pace pace_;
  State state_;
  Vector rows_;
  Vector answers_;
};

/// A fine test sets the pace, at which a long and coarse one beside it could fill any memory.
void check_steps(const TrainingSet& set, const Pace& pace) {
  const std::size_t width = set.shape.channels();
  double rows = 0.0;
  double steps = 0.0;
  for (const Sequence& sequence : set.sequences) {
    const std::span<const double> samples = sequence.samples;
    rows += static_cast<double>(sequence.rows());
    for (std::size_t at = width; at < samples.size(); at += width)
      steps += pace.steps_between(samples.subspan(at - width), samples.subspan(at), sequence.step);
  }
  if (steps <= std::max(2.0 * rows, most_resampled_steps)) return;
  throw Error(ErrorKind::input,
              "The tests' {:.0f} rows are {:.3g} of an LSTM's own steps; the limit is {:g}. Leave "
              "out the long tests that are coarsely sampled, or give --model lssvm.",
              rows, steps, most_resampled_steps);
}

}  // namespace

double Pace::steps_between(std::span<const double> from, std::span<const double> to,
                           double time_step) const {
  if (time_step > 0.0) return time_step / step;
  double steps = 0.0;
  for (std::size_t axis = 0; axis < travel.size(); ++axis) {
    const std::size_t u = Shape::displacement(axis);
    if (travel[axis] > 0.0) steps = std::hypot(steps, (to[u] - from[u]) / travel[axis]);
  }
  return steps;
}

TrainingSet resampled(const TrainingSet& set, const Pace& pace) {
  check_steps(set, pace);
  TrainingSet result{.shape = set.shape, .base_motion = set.base_motion, .rings = set.rings};
  for (const Sequence& sequence : set.sequences) {
    const auto row_of = [&](const Vector& rows, std::size_t row) {
      const std::size_t width = rows.size() / sequence.rows();
      return std::span(rows).subspan(row * width, width);
    };
    Sequence& even = result.sequences.emplace_back(Sequence{.step = pace.step});
    const auto append = [&](std::size_t before, std::size_t row, double share) {
      append_between(row_of(sequence.samples, before), row_of(sequence.samples, row), share,
                     even.samples);
      append_between(row_of(sequence.targets, before), row_of(sequence.targets, row), share,
                     even.targets);
      even.held_out.push_back(sequence.held_out[row]);
    };
    append(0, 0, 0.0);
    Ticker ticker;
    for (std::size_t row = 1; row < sequence.rows(); ++row) {
      ticker.pass(pace.steps_between(row_of(sequence.samples, row - 1),
                                     row_of(sequence.samples, row), sequence.step),
                  [&](double share) { append(row - 1, row, share); });
    }
  }
  return result;
}

std::unique_ptr<Predictor> at_any_step(std::unique_ptr<SampledPredictor> sampled,
                                       const Shape& shape, Pace pace) {
  return std::make_unique<AnyStep>(std::move(sampled), shape, std::move(pace));
}

}  // namespace seam
