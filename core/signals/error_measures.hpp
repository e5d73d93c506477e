#pragma once

#include <span>

namespace seam {

/// How far a signal lies from a reference of the same length.
struct ErrorMeasures {
  double rmse = 0.0;
  double relative_rmse = 0.0;  ///< RMSE / RMS(reference)
  double peak_error = 0.0;     ///< | max|signal| - max|reference| | / max|reference|
};

/// The greatest magnitude.
double peak_of(std::span<const double> signal);

/// Against a reference that is zero throughout, any error is infinite in relative terms.
ErrorMeasures measure_error(std::span<const double> signal, std::span<const double> reference);

}  // namespace seam
