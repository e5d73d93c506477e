#pragma once

#include "surrogate/lstm/unrolled.hpp"

namespace seam::lstm {

/// Backpropagation through time (Werbos 1990), as far back as the first step of an Unrolled.
class Backpropagation {
 public:
  Backpropagation(const Sizes& sizes, std::size_t lanes, std::size_t steps);

  /// For the caller to fill with the loss's derivatives by the outputs, at every step and lane.
  float* by_outputs(std::size_t step, std::size_t lane) {
    return by_outputs_[step * lanes_ + lane];
  }

  /// The loss's derivatives by `weights`, with which `pass` has just gone forward. Spoils its
  /// gates.
  const Weights& differentiate(Unrolled& pass, const Weights& weights);

 private:
  void hand_back(const Matrix& by_sums, std::size_t row, std::size_t rows, Matrix& by_hidden,
                 std::size_t to_row, bool add) const;
  void through_time(Unrolled& pass, std::size_t layer, const Matrix& weights);
  void sum_gradient(const Matrix& factors, const Matrix& by_sums, Matrix& gradient) const;

  std::size_t lanes_;
  std::size_t steps_;
  Matrix by_outputs_;
  std::vector<Matrix> by_hidden_;  ///< Of each layer.
  PackedMatrix transposed_;        ///< The weights that `hand_back` goes through.
  Weights gradient_;
};

}  // namespace seam::lstm
