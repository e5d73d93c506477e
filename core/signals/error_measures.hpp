#pragma once

#include <span>

namespace seam {

/// How far a signal lies from a reference of the same length.
struct ErrorMeasures {
  double rmse = 0.0;
  double relative_rmse = 0.0;  ///< RMSE / RMS(reference)
  double peak_error = 0.0;     ///< | max|signal| - max|reference| | / max|reference|
};

/// What the measures are made from, for signals that come a part at a time.
struct ErrorSums {
  std::size_t samples = 0;
  double squared_error = 0.0;
  double squared_reference = 0.0;
  double peak = 0.0;
  double reference_peak = 0.0;

  /// The two are of one length.
  void add(std::span<const double> signal, std::span<const double> reference);
  ErrorMeasures measures() const;
};

/// Against a reference that is zero throughout, any error is infinite in relative terms.
ErrorMeasures measure_error(std::span<const double> signal, std::span<const double> reference);

}  // namespace seam
