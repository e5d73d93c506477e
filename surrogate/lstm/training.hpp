#pragma once

#include <cstdint>
#include <functional>

#include "surrogate/lstm/batch.hpp"

namespace seam::lstm {

/// How the learning rate falls.
enum class Fall {
  linear,     ///< To nothing, after a short rise.
  reciprocal  ///< As 1 / (1 + k t), to about a tenth.
};

/// How to train. The work is set by these alone, and the result does not depend on the threads.
struct Schedule {
  std::size_t updates = 1000;
  std::size_t batches = 2;  ///< In an update, each of `Batch::lanes` stretches.
  Stretches stretches;
  float rate = 1e-2F;  ///< At its highest.
  Fall fall = Fall::linear;
  /// Shrinks the weights at each update: the more, the larger the validation error, since it helps
  /// against noise and stands in the way of a close fit.
  bool decays_weights = false;
  bool rotated = true;  ///< See Adam.
  /// Keeps the bias of each cell's input at zero. Then a network at rest stays exactly at rest
  /// until something moves, and its error shrinks with the motion.
  bool keeps_rest = true;
  /// Inputs that never change within a series. At rest they too stay out of the cells, which could
  /// only make a clock of them.
  std::vector<std::size_t> constant_channels;
  std::uint64_t seed = 1;

  std::size_t rows_in_update() const { return batches * Batch::lanes * stretches.steps; }
};

struct Trained {
  Weights weights;     ///< Those that validated best.
  double error = 0.0;  ///< Their error; see Validation.
  std::size_t updates = 0;
};

/// Told of the best so far after each update. Returns whether to go on.
using TrainingWatcher = std::function<bool(const Trained&)>;

/// Trains from `weights` on, until the schedule ends or the watcher says so. If the validation
/// error does not fall for a quarter of the schedule, the rate is brought down within an eighth,
/// and training ends early. Some row of `series` is not held out.
Trained train(const Sizes& sizes, Weights weights, std::span<const Series> series,
              const Schedule& schedule, const TrainingWatcher& watcher);

}  // namespace seam::lstm
