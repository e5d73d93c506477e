#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "surrogate/training_set.hpp"

namespace seam::lstm {

struct Moments {
  double mean = 0.0;
  double mean_square = 0.0;

  double deviation() const { return std::sqrt(std::max(0.0, mean_square - mean * mean)); }
  bool vary() const { return deviation() > 1e-4 * std::abs(mean); }
};

/// Of one column of the samples or the targets, with each sequence counting the same.
inline Moments moments(std::span<const Sequence> sequences, const Vector Sequence::*table,
                       std::size_t column) {
  Moments moments;
  for (const Sequence& sequence : sequences) {
    const Vector& values = sequence.*table;
    const double share = 1.0 / static_cast<double>(sequence.rows() * sequences.size());
    for (std::size_t i = column; i < values.size(); i += values.size() / sequence.rows()) {
      moments.mean += share * values[i];
      moments.mean_square += share * values[i] * values[i];
    }
  }
  return moments;
}

}  // namespace seam::lstm
