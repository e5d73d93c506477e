#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace seam {

/// The quantiles of any number of durations, to within 1%, in constant memory.
class TimeHistogram {
 public:
  /// Not below 0.
  void add(double seconds) {
    ++bins_[std::bit_cast<std::uint32_t>(static_cast<float>(seconds)) >> dropped_bits];
    ++count_;
  }

  double quantile(double share) const {
    std::uint32_t bin = 0;
    for (double below = bins_[0]; below < share * count_; below += bins_[bin]) ++bin;
    return std::bit_cast<float>((2 * bin + 1) << (dropped_bits - 1));
  }

 private:
  // A bin is a float's exponent and the first seven bits after it.
  static constexpr int dropped_bits = 16;

  std::vector<double> bins_ = std::vector<double>(1 << 15);
  double count_ = 0.0;
};

}  // namespace seam
