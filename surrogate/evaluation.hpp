#pragma once

#include "surrogate/model.hpp"

namespace seam {

/// How a model, running freely from rest, answers some recordings. Every row counts the same.
struct Score {
  ErrorMeasures errors;                  ///< Of all the outputs together.
  std::vector<ErrorMeasures> by_output;  ///< In the layout's order.
  std::size_t rows = 0;
  double far_share = 0.0;             ///< Of the rows, those far from the training data.
  std::vector<std::string> excesses;  ///< What went clearly outside the trained range.
};

struct Evaluation {
  Score overall;
  std::vector<Score> by_recording;
  std::vector<Vector> answers;  ///< For each recording, a row of outputs for each of its rows.
};

/// The recordings must have the model's layout. Nothing stops at the end of the trained range.
/// The first `skipped_time` of each is played but not scored; Error (input) if that is all of it.
Evaluation evaluate(const TrainedModel& model, const std::vector<Recording>& recordings,
                    double skipped_time = 0.0);

/// Writes a new table to plot: each row's recording (from 1), time and displacements, and each
/// output beside the model's.
void write_answers(const std::filesystem::path& file, const std::vector<Recording>& recordings,
                   const std::vector<Vector>& answers);

}  // namespace seam
