#include "surrogate/lstm/adam.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace seam::lstm {
namespace {

TEST(Adam, RotatedInItsRowsFindsANarrowValleyOfALargeMatrix) {
  // A bowl that is 10,000 times steeper along the sum of the rows, as when inputs move together.
  constexpr std::size_t rows = 40;
  constexpr std::size_t columns = 400;
  const auto misfit_after_descent = [&](bool rotated) {
    Matrix weights(rows, columns);
    Matrix gradient = weights;
    Adam adam(weights, rotated);
    double misfit = 0.0;
    for (int update = 0; update < 200; ++update) {
      misfit = 0.0;
      for (std::size_t column = 0; column < columns; ++column) {
        float sum = 0.0F;
        for (std::size_t row = 0; row < rows; ++row) {
          const float error =
              weights[row][column] - 0.1F * std::sin(static_cast<float>(row * column));
          gradient[row][column] = error;
          sum += error;
          misfit += error * error;
        }
        for (std::size_t row = 0; row < rows; ++row) gradient[row][column] += 250.0F * sum;
      }
      adam.update(weights, gradient, 0.01F * (1.0F - static_cast<float>(update) / 200.0F));
    }
    return misfit;
  };
  EXPECT_LT(misfit_after_descent(true), 0.01 * misfit_after_descent(false));
}

}  // namespace
}  // namespace seam::lstm
