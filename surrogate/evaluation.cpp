#include "surrogate/evaluation.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/files/table_writer.hpp"
#include "core/parallel.hpp"
#include "core/units.hpp"
#include "surrogate/responder.hpp"

namespace seam {
namespace {

/// Sums of errors, over all outputs and for each.
struct Tally {
  ErrorSums all;
  std::vector<ErrorSums> by_output;

  void add(std::span<const double> answered, std::span<const double> expected) {
    all.add(answered, expected);
    for (std::size_t i = 0; i < answered.size(); i += by_output.size()) {
      for (std::size_t output = 0; output < by_output.size(); ++output)
        by_output[output].add(answered.subspan(i + output, 1), expected.subspan(i + output, 1));
    }
  }

  void write_to(Score& score) const {
    score.errors = all.measures();
    score.rows = by_output.front().samples;
    for (const ErrorSums& sums : by_output) score.by_output.push_back(sums.measures());
  }
};

std::size_t skipped_rows(const Recording& recording, double skipped_time) {
  if (skipped_time == 0.0) return 0;
  const double duration = recording.step * static_cast<double>(recording.rows() - 1);
  if (skipped_time < 0.0 || skipped_time >= duration) {
    throw Error(ErrorKind::input,
                "--skip is {} s; expected less than the {:g} s of {}, and not below 0.",
                skipped_time, duration, recording.source);
  }
  return std::lround(skipped_time / recording.step);
}

std::string header_of(const std::string& name, const std::string& unit) {
  const std::string suffix = si_suffix(parse_unit(unit).value_or(Unit{}).dimension);
  return name + (suffix.empty() ? " (-)" : "_" + suffix);
}

}  // namespace

Evaluation evaluate(const TrainedModel& model, const std::vector<Recording>& recordings,
                    double skipped_time) {
  const std::size_t outputs = model.layout.outputs.size();
  Evaluation evaluation{.by_recording = std::vector<Score>(recordings.size()),
                        .answers = std::vector<Vector>(recordings.size())};
  std::vector<std::size_t> skipped;
  for (const Recording& recording : recordings)
    skipped.push_back(outputs * skipped_rows(recording, skipped_time));
  for_each_in_parallel(recordings.size(), [&](std::size_t i) {
    Responder responder(model);
    evaluation.answers[i] = responder.play(recordings[i].readings, 0.0, recordings[i].step);
    evaluation.by_recording[i] = {.far_share = responder.watch().far_share(),
                                  .excesses = responder.watch().excesses()};
  });
  const Tally empty{.by_output = std::vector<ErrorSums>(outputs)};
  Tally whole = empty;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    Tally own = empty;
    for (Tally* tally : {&own, &whole}) {
      tally->add(std::span(evaluation.answers[i]).subspan(skipped[i]),
                 std::span(recordings[i].outputs).subspan(skipped[i]));
    }
    own.write_to(evaluation.by_recording[i]);
  }
  Score& overall = evaluation.overall;
  whole.write_to(overall);
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    const Score& own = evaluation.by_recording[i];
    overall.far_share +=
        own.far_share * static_cast<double>(own.rows) / static_cast<double>(overall.rows);
    for (const std::string& excess : own.excesses)
      overall.excesses.push_back(recordings[i].source + ": " + excess);
  }
  return evaluation;
}

void write_answers(const std::filesystem::path& file, const std::vector<Recording>& recordings,
                   const std::vector<Vector>& answers) {
  constexpr std::size_t values_at_once = 1 << 18;
  const ModelLayout& layout = recordings.front().layout;
  const std::size_t axes = layout.base_motion ? 0 : layout.axes;
  std::vector<std::string> headers = {"table", layout.has_time ? "time_s" : "row"};
  for (std::size_t u = 0; u < 3 * axes; u += 3)
    headers.push_back(header_of(channel_name(layout, u), layout.channels[u].unit));
  for (const Signal& output : layout.outputs) {
    headers.push_back(header_of(output.name, output.unit));
    headers.push_back(header_of("model_" + output.name, output.unit));
  }
  TableWriter writer(file, headers);
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    const Recording& recording = recordings[i];
    Vector rows;
    for (std::size_t row = 0, at = 0; row < recording.rows(); ++row) {
      rows.push_back(static_cast<double>(i + 1));
      rows.push_back(static_cast<double>(row) * (layout.has_time ? recording.step : 1.0));
      for (std::size_t u = 0; u < 3 * axes; u += 3)
        rows.push_back(recording.readings[row * layout.reading_size() + u]);
      for (; at < (row + 1) * layout.outputs.size(); ++at)
        rows.insert(rows.end(), {recording.outputs[at], answers[i][at]});
      if (rows.size() < values_at_once && row + 1 < recording.rows()) continue;
      writer.write_rows(rows);
      rows.clear();
    }
  }
}

}  // namespace seam
