#pragma once

#include <optional>

#include "surrogate/lstm/weights.hpp"

namespace seam::lstm {

/// Adam (Kingma and Ba 2015) for one matrix of weights.
///
/// Adam scales each weight alone, and crawls when inputs move together, as a window's samples and a
/// layer's units do. If `rotated`, it works in the principal axes of the gradient's rows and of its
/// columns, where they do not (SOAP: Vyas et al. 2024, arXiv:2409.11321). That costs the cube of
/// the matrix's size, so a large one is rotated only in its rows, which stand for the inputs.
class Adam {
 public:
  /// If not, `rotated` has no effect.
  static bool can_rotate(const Matrix& weights);

  Adam(const Matrix& weights, bool rotated);

  void update(Matrix& weights, const Matrix& gradient, float rate);

 private:
  /// The principal axes of one side of the gradient.
  struct Axes {
    explicit Axes(std::size_t size);
    void find();

    Matrix covariance;
    Matrix in_columns;
    Matrix in_rows;
  };

  void follow_axes(const Matrix& gradient);
  Matrix into_axes(const Matrix& matrix) const;
  Matrix out_of_axes(const Matrix& matrix) const;
  /// Updates the moments, and returns the step for a rate of 1.
  Matrix direction(Matrix gradient);

  Matrix mean_;
  Matrix mean_square_;
  std::optional<Axes> row_axes_;
  std::optional<Axes> column_axes_;
  int updates_ = 0;
  int next_axes_at_ = 0;
};

}  // namespace seam::lstm
