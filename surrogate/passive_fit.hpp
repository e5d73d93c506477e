#pragma once

#include "surrogate/dense.hpp"
#include "surrogate/recording.hpp"

namespace seam {

/// Fits the force along one axis by a sum of passive elements, none of them negative. It is too
/// coarse to be a model, but shows what kind of thing a specimen is.
class PassiveFit {
 public:
  /// A rigid mass always takes part, as the first element.
  struct Elements {
    /// Linear oscillators that ride on the axis, round this circular frequency; 0 for none.
    double frequency = 0.0;
    /// Springs, sliders and dashpots that the motion deforms, and an offset of the force.
    bool links = false;
  };
  /// Which of those one solution uses.
  struct Choice {
    bool mass = true;
    bool links = true;
    bool reversed = false;  ///< Fits the opposite of the force.
  };
  struct Solution {
    Vector masses;        ///< The rigid one, then each oscillator's.
    double misfit = 0.0;  ///< The share of the force's variance that is left.
  };

  /// Oscillators come in sets of one frequency, with these damping ratios.
  static constexpr std::array damping_ratios = {0.01, 0.06, 0.25};

  PassiveFit(std::span<const Recording> recordings, std::size_t axis, Elements elements);

  Solution solve(Choice choice) const;

 private:
  std::size_t masses_ = 0;
  Dense gram_;  // Of the masses, the offsets and the links if there are any, and the force.
};

/// The forces' mean circular frequency, in recordings with time.
double force_frequency(std::span<const Recording> recordings);

}  // namespace seam
