#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace seam {

/// Cuts back a step that overshoots: Crisfield (1991), Non-linear Finite Element Analysis of Solids
/// and Structures, 9.2. The slope is the residual's component along the step. Once it has changed
/// sign, its zero is kept between two shares of the step and neared by the Illinois method, which
/// also copes with the cusp in a fluid damper's force at zero velocity.
class LineSearch {
 public:
  /// One that accepts any step.
  LineSearch() = default;
  explicit LineSearch(double first_slope) : first_slope_(first_slope), short_{0.0, first_slope} {}

  /// Takes the slope at the share last tried, at first the whole step. Returns by what share of the
  /// step to move on, or nothing if this will do.
  std::optional<double> next_move(double slope) {
    const bool overshoots = slope > 0.0;
    if (!(first_slope_ < 0.0) || std::abs(slope) <= -0.5 * first_slope_) return std::nullopt;
    if ((cuts_ == 0 && !overshoots) || cuts_ == most_cuts) return std::nullopt;
    if (cuts_ > 0 && overshoots == overshot_) (overshoots ? short_ : long_).slope /= 2.0;
    (overshoots ? long_ : short_) = {share_, slope};
    double part = short_.slope / (short_.slope - long_.slope);
    // A wild trial's force says little of where the zero is.
    if (cuts_++ == 0) part = std::max(part, 0.05);
    overshot_ = overshoots;
    const double tried = share_;
    share_ = std::lerp(short_.share, long_.share, part);
    return share_ - tried;
  }

 private:
  static constexpr int most_cuts = 20;

  struct End {
    double share = 0.0;
    double slope = 0.0;
  };

  double first_slope_ = 0.0;
  End short_;
  End long_;
  double share_ = 1.0;
  bool overshot_ = false;
  int cuts_ = 0;
};

}  // namespace seam
