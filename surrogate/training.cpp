#include "surrogate/training.hpp"

#include <algorithm>
#include <cmath>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/history.hpp"
#include "core/interrupt.hpp"
#include "core/parallel.hpp"
#include "surrogate/bandwidth.hpp"
#include "surrogate/force_sign.hpp"
#include "surrogate/lssvm/training.hpp"
#include "surrogate/lstm/lstm.hpp"
#include "surrogate/masses.hpp"
#include "surrogate/responder.hpp"
#include "surrogate/standstills.hpp"

namespace seam {
namespace {

constexpr std::size_t fewest_rows = 20;
constexpr double largest_value = 1e30;

/// An LS-SVM that validates this well leaves an LSTM nothing worth its time.
constexpr double good_enough = 0.005;
/// The LS-SVM is exact at any step and in statics, so an LSTM must do better by this factor.
constexpr double lstm_handicap = 1.1;

/// Holds out a fifth of the data: whole tests where there are many, and otherwise blocks of time.
/// Single rows would not do, as their neighbours give them away. The weakest and the strongest
/// test, or the first and the last block, are always fitted.
void hold_out(std::vector<Sequence>& sequences) {
  constexpr std::size_t many = 8;
  std::vector<std::pair<double, std::size_t>> by_peak;
  for (std::size_t i = 0; i < sequences.size(); ++i)
    by_peak.emplace_back(largest_magnitude(sequences[i].targets), i);
  std::ranges::sort(by_peak);
  for (std::size_t rank = 0; rank < by_peak.size(); ++rank) {
    std::vector<bool>& held_out = sequences[by_peak[rank].second].held_out;
    const std::size_t blocks = 5 * std::clamp<std::size_t>(16 / sequences.size(), 1, 8);
    for (std::size_t row = 0; row < held_out.size(); ++row) {
      held_out[row] = sequences.size() >= many
                          ? (sequences.size() - rank) % 5 == 3 && rank > 0
                          : row * blocks / held_out.size() % 5 == 1 + (rank + 1) % 3;
    }
  }
}

void check_sizes(const std::vector<Recording>& recordings) {
  const ModelLayout& layout = recordings.front().layout;
  if (std::max({layout.axes, layout.outputs.size(), layout.shape().inputs}) > most_axes) {
    throw Error(ErrorKind::input,
                "{} holds {}; the limit is {} each of motions, other inputs and outputs.",
                recordings.front().source, summarise(layout), most_axes);
  }
  for (const Recording& recording : recordings) {
    if (recording.rows() < fewest_rows) {
      throw Error(ErrorKind::input, "{} has {} rows; training needs at least {} in each test.",
                  recording.source, recording.rows(), fewest_rows);
    }
    const double peak =
        std::max(largest_magnitude(recording.readings), largest_magnitude(recording.outputs));
    if (!(peak < largest_value)) {
      throw Error(ErrorKind::input, "{} holds a value or a rate of {:g}. Remove the faulty rows.",
                  recording.source, peak);
    }
  }
}

void check_variety(const TrainingSet& set, const ModelLayout& layout) {
  for (std::size_t i = 0; i < set.shape.outputs; ++i) {
    if (output_extent(set, i).half_width() == 0.0) {
      throw Error(ErrorKind::input,
                  "'{}' never changes, so there is nothing to learn. Check the choice of --output.",
                  layout.outputs[i].name);
    }
  }
  for (std::size_t channel = 0; channel < set.shape.input(0); ++channel) {
    if (channel_extent(set, channel).half_width() > 0.0) return;
  }
  throw Error(ErrorKind::input,
              "In {} nothing moves, so there is nothing to learn. Check the choice of --inputs.",
              summarise(layout));
}

void find_inertia(const std::vector<Recording>& recordings, TrainedModel& model) {
  Vector masses;
  for (std::size_t axis = 0; axis < dofs_of(model.layout.points).size(); ++axis)
    masses.push_back(identify_inertia(recordings, axis));
  if (largest_magnitude(masses) == 0.0) return;
  model.whole_mass = Vector(masses.size());
  model.rigid_mass = std::move(masses);
}

/// Settles all of the model but its predictor, and returns what is left for that to learn.
TrainingSet prepare(const std::vector<Recording>& recordings, TrainedModel& model) {
  const ModelLayout& layout = model.layout;
  TrainingSet set{layout.shape(), layout.base_motion};
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    set.sequences.push_back(
        {recordings[i].step, {}, recordings[i].outputs, std::vector<bool>(recordings[i].rows())});
  }
  hold_out(set.sequences);
  model.pace.step = bandwidth_step(set);
  if (layout.base_motion) {
    const double frequency = mean_frequency(set, model.pace.step);
    model.conditioning.corner = frequency / 4.0;
    for (std::size_t axis = 0; axis < dofs_of(layout.points).size(); ++axis) {
      const Masses masses = identify_masses(recordings, axis, frequency);
      model.whole_mass.push_back(masses.whole);
      model.rigid_mass.push_back(masses.rigid);
      set.rings = set.rings || masses.rings;
    }
    // What rings is harder to remember than to resolve, so it gets only about 20 steps a cycle.
    if (set.rings && !model.options.paper_recipe)
      model.pace.step *= std::max(1.0, std::round(0.3 / (frequency * model.pace.step)));
  } else {
    find_inertia(recordings, model);
  }
  model.conditioning.smoothing = model.pace.step / 2.0;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    set.sequences[i].samples = Conditioner(layout, model.conditioning)
                                   .play(recordings[i].readings, 0.0, recordings[i].step);
  }
  check_variety(set, layout);
  Random random(model.options.seed);
  model.experience = experience_of(set, layout, random);
  for (std::size_t axis = 0; axis < layout.axes; ++axis)
    model.pace.travel.push_back(channel_extent(set, Shape::displacement(axis)).half_width() / 50.0);
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    for (std::size_t row = 0; row < recordings[i].rows(); ++row) {
      add_rigid_inertia(model,
                        std::span(recordings[i].readings).subspan(row * layout.reading_size()),
                        -1.0, std::span(set.sequences[i].targets).subspan(row * set.shape.outputs));
    }
  }
  return set;
}

/// For each output, the errors on a test's held-out rows, with the model running freely from rest,
/// as it will be served.
std::vector<ErrorSums> held_out_errors(const TrainedModel& model, const Recording& recording,
                                       const std::vector<bool>& held_out) {
  const std::size_t width = model.layout.reading_size();
  const std::size_t outputs = model.layout.outputs.size();
  const std::span<const double> readings = recording.readings;
  const std::span<const double> expected = recording.outputs;
  const auto next_row = [&](std::size_t from, bool is_held_out) {
    while (from < held_out.size() && held_out[from] != is_held_out) ++from;
    return from;
  };
  const auto step_to = [&](std::size_t row) { return row == 0 ? 0.0 : recording.step; };
  std::vector<ErrorSums> sums(outputs);
  Responder responder(model);
  std::size_t row = 0;
  for (std::size_t first = next_row(0, true); first < held_out.size();
       first = next_row(row, true)) {
    for (; row < first; ++row) {
      responder.advance(readings.subspan(row * width, width), step_to(row),
                        expected.subspan(row * outputs, outputs));
    }
    row = next_row(first, false);
    const Vector answers = responder.play(readings.subspan(first * width, (row - first) * width),
                                          step_to(first), recording.step);
    const auto measured = expected.subspan(first * outputs, answers.size());
    for (std::size_t i = 0; i < outputs; ++i)
      sums[i].add(column_of(answers, outputs, i), column_of(measured, outputs, i));
  }
  return sums;
}

/// Each test with held-out rows counts the same.
std::vector<ErrorMeasures> validate(const TrainedModel& model, const TrainingSet& set,
                                    const std::vector<Recording>& recordings) {
  std::vector<std::vector<ErrorSums>> by_test(recordings.size());
  for_each_in_parallel(recordings.size(), [&](std::size_t i) {
    by_test[i] = held_out_errors(model, recordings[i], set.sequences[i].held_out);
  });
  std::vector<ErrorMeasures> errors;
  for (std::size_t output = 0; output < set.shape.outputs; ++output) {
    ErrorSums means;
    for (const std::vector<ErrorSums>& test : by_test) {
      const ErrorSums& sums = test[output];
      if (sums.samples == 0) continue;
      ++means.samples;
      means.squared_error += sums.squared_error / static_cast<double>(sums.samples);
      means.squared_reference += sums.squared_reference / static_cast<double>(sums.samples);
      means.peak = std::max(means.peak, sums.peak);
      means.reference_peak = std::max(means.reference_peak, sums.reference_peak);
    }
    errors.push_back(means.measures());
  }
  return errors;
}

double mean_error(const TrainedModel& model) {
  double sum = 0.0;
  for (const ErrorMeasures& errors : model.validation) sum += errors.relative_rmse;
  return sum / static_cast<double>(model.validation.size());
}

TrainedModel trained(TrainedModel model, Family family, const TrainingSet& set,
                     const std::vector<Recording>& recordings) {
  model.family = family;
  std::unique_ptr<Predictor> complete;
  if (family == Family::lssvm) {
    lssvm::Predictors machines = lssvm::train(set, model.pace.step, model.options);
    model.predictor = std::move(machines.validated);
    complete = std::move(machines.complete);
  } else {
    complete =
        at_any_step(train_lstm(resampled(set, model.pace), model.options), set.shape, model.pace);
    model.predictor = complete->clone();
  }
  model.validation = validate(model, set, recordings);
  if (Levels levels = find_levels(set); !is_smooth_across(levels, *complete, set))
    model.levels = std::move(levels);
  model.predictor = across_levels(std::move(complete), set.shape, model.levels);
  return model;
}

}  // namespace

Training train(std::vector<Recording> recordings, std::optional<Family> family,
               const TrainingOptions& options) {
  check_sizes(recordings);
  if (!options.allow_active) check_force_signs(recordings);
  TrainedModel blank{.layout = recordings.front().layout, .options = options};
  for (Recording& recording : recordings) {
    blank.sources.push_back(
        (std::filesystem::path(recording.source) / "").parent_path().filename());
    blank.source_digests.push_back(digest_of(recording));
    if (recording.layout.has_time) continue;
    if (Recording moving = without_standstills(recording); moving.rows() >= fewest_rows)
      recording = std::move(moving);
  }
  const TrainingSet set = prepare(recordings, blank);
  // Each paper has its own kind of specimen.
  if (!family && options.paper_recipe) family = set.base_motion ? Family::lstm : Family::lssvm;
  Training training{trained(blank, family.value_or(Family::lssvm), set, recordings)};
  TrainedModel& best = training.model;
  training.tried.emplace_back(best.family, mean_error(best));
  if (!family && best.layout.has_time && mean_error(best) > good_enough && !interrupted()) {
    TrainedModel other = trained(blank, Family::lstm, set, recordings);
    training.tried.emplace_back(other.family, mean_error(other));
    if (lstm_handicap * mean_error(other) < mean_error(best)) best = std::move(other);
  }
  if (!best.layout.points.empty()) {
    best.initial = linearise(best, 0.0);
    best.initial.damping = linearise(best, best.pace.step).damping;
  }
  return training;
}

}  // namespace seam
