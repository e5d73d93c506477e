#pragma once

#include <memory>
#include <optional>
#include <span>

#include "surrogate/lstm/unrolled.hpp"
#include "surrogate/lstm/window_filter.hpp"

namespace seam::lstm {

/// Runs a network along one sequence, from its start. Copies share the weights.
///
/// A single step would read all the weights of a long window, though most of them meet samples that
/// were known long before. So those are applied for several steps at once, to a different part of
/// the gates at each step, which keeps every step equally short.
class Runner {
 public:
  Runner(const Sizes& sizes, const Weights& weights);

  /// The outputs if `sample` came next. The state stays as it is.
  void predict(std::span<const float> sample, std::span<float> outputs);
  /// Advances through rows of samples, and writes a row of outputs for each.
  void play(std::span<const float> samples, std::span<float> outputs);

 private:
  /// Puts `samples` after the past ones, and returns all that their windows cover.
  std::span<const float> extend(std::span<const float> samples);
  void try_step(std::span<const float> sample);
  void look_ahead();
  void accept(const Unrolled& pass, std::size_t steps, std::span<float> outputs);

  std::shared_ptr<const Network> network_;
  std::shared_ptr<const WindowFilter> filter_;  ///< Only for a long window.
  std::size_t steps_ = 0;
  std::vector<float> samples_;  ///< The last `window - 1`, then those being tried.
  std::vector<float> memory_;

  Unrolled step_;
  bool tried_ = false;  ///< `step_` holds the step to the last of `samples_`.

  std::size_t early_inputs_;  ///< Those of the window that are applied ahead.
  Matrix ahead_;              ///< Their sums in the first layer's gates, a row for each step.
  std::optional<std::size_t> looked_ahead_at_;
};

}  // namespace seam::lstm
