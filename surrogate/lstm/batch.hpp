#pragma once

#include <optional>

#include "surrogate/lstm/backpropagation.hpp"
#include "surrogate/lstm/series.hpp"

namespace seam::lstm {

struct Stretches {
  std::size_t steps = 128;  ///< In each: how far back the gradient reaches.
  /// Tests have few starts, which a network can learn by heart, while it fails at any other start.
  /// So this many lanes now and then lose their memory, mostly where all is quiet. Their errors are
  /// scaled down to the usual size, since the loss may explain the rest.
  std::size_t forgetful_lanes = 0;
  /// Inputs that were held at a few levels, such as a voltage. Between those a network is free to
  /// do anything. So four more lanes, the *probes*, repeat the first one's motion at evenly spaced
  /// levels, and the third difference of their outputs counts as an error too.
  std::vector<std::size_t> held_channels;
};

/// Lanes that each run through the training series, a stretch at a time. A lane
/// carries its memory from one stretch to the next, so the network always meets the states that it
/// will meet in use, though the gradient stops at a stretch's start. At the end of a series the
/// lane draws another, such that each series gets the same share of all steps.
class Batch {
 public:
  static constexpr std::size_t lanes = 8;

  /// Some row of `series` is not held out. They outlive the batch.
  Batch(const Sizes& sizes, std::span<const Series> series, const Stretches& stretches,
        std::uint64_t seed);

  /// Moves each lane on by a stretch, and finds the gradient of the mean squared error over them.
  void advance(const Network& network, const Weights& weights);
  const Weights& gradient() const { return *gradient_; }

 private:
  struct Lane {
    const Series* series = nullptr;
    std::size_t row = 0;
    std::size_t steps = 0;  ///< In the present stretch.
    std::vector<float> memory;
    std::size_t age = 0;                ///< The rows since its memory was empty.
    std::optional<float> recent_error;  ///< Squared; only if it has forgotten in this series.
  };

  void choose_stretch(Lane& lane);
  void maybe_forget(Lane& lane, std::size_t outputs);
  void compare(std::size_t index, std::size_t outputs);

  float draw_level(std::size_t channel, std::size_t channels);
  void load_probes(const Sizes& sizes);
  void compare_probes(std::size_t outputs, float importance);

  std::span<const Series> series_;
  std::size_t steps_;
  std::size_t forgetful_lanes_;
  std::vector<std::size_t> held_channels_;
  float usual_error_ = 1.0F;  ///< Squared, of the lanes that have not forgotten.
  Random random_;
  std::vector<double> odds_;  ///< Of drawing each series or one before it.
  std::vector<Lane> lanes_;   ///< Then the probes.
  Unrolled pass_;
  Backpropagation backpropagation_;
  const Weights* gradient_ = nullptr;
};

}  // namespace seam::lstm
