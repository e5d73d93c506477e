#include "core/dynamics/line_search.hpp"

#include <gtest/gtest.h>

namespace seam {
namespace {

TEST(LineSearch, AcceptsAStepThatFallsShortOrNearlyBalances) {
  EXPECT_FALSE(LineSearch(-1.0).next_move(-0.9));
  EXPECT_FALSE(LineSearch(-1.0).next_move(0.4));
  EXPECT_FALSE(LineSearch().next_move(100.0));
}

TEST(LineSearch, FindsTheCuspOfAFluidDamper) {
  for (const double zero : {0.3, 1e-2, 1e-4}) {
    const auto slope = [&](double share) {
      return std::copysign(std::pow(std::abs(share - zero), 0.35), share - zero);
    };
    LineSearch search(slope(0.0));
    double share = 1.0;
    while (const std::optional<double> move = search.next_move(slope(share))) share += *move;
    // Half of the first slope is reached within 0.5^(1 / 0.35) = 0.138 of the way to the zero.
    EXPECT_NEAR(share, zero, 0.139 * zero);
  }
}

}  // namespace
}  // namespace seam
