#pragma once

#include "surrogate/lstm/series.hpp"

namespace seam::lstm {

/// Measures a network on the rows that are held out, or on all if none are. Of very long data it
/// takes an even sample, so that its cost has a bound.
class Validation {
 public:
  /// `series` outlive it.
  explicit Validation(std::span<const Series> series);

  /// The mean absolute error, with each series counting the same. Squares would let one burst
  /// from beyond the fitted range choose the network.
  double error(const Network& network) const;
  /// The number of rows that one measurement runs through.
  std::size_t cost() const;

 private:
  /// Rows `start` to `first` only bring the network's memory up to date.
  struct Piece {
    const Series* series;
    std::size_t start;
    std::size_t first;
    std::size_t end;
    std::size_t scored_rows;
    double row_share;
  };

  bool is_scored(const Series& series, std::size_t row) const;
  void cut(const Series& series);
  double sum_of_errors(const Network& network, const Piece& piece) const;

  bool any_held_out_;
  std::vector<Piece> pieces_;
};

}  // namespace seam::lstm
