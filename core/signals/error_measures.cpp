#include "core/signals/error_measures.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace seam {
namespace {

/// No error is none, even against a reference of zero.
double relative(double error, double size) { return error == 0.0 ? 0.0 : error / size; }

}  // namespace

double peak_of(std::span<const double> signal) {
  double peak = 0.0;
  for (const double value : signal) peak = std::max(peak, std::abs(value));
  return peak;
}

ErrorMeasures measure_error(std::span<const double> signal, std::span<const double> reference) {
  if (signal.size() != reference.size() || signal.empty()) {
    throw Error(ErrorKind::input, "Cannot compare {} samples with a reference of {}.",
                signal.size(), reference.size());
  }
  double squared_error = 0.0;
  double squared_reference = 0.0;
  for (std::size_t i = 0; i < signal.size(); ++i) {
    squared_error += (signal[i] - reference[i]) * (signal[i] - reference[i]);
    squared_reference += reference[i] * reference[i];
  }
  const double peak = peak_of(reference);
  return {.rmse = std::sqrt(squared_error / static_cast<double>(signal.size())),
          .relative_rmse = std::sqrt(relative(squared_error, squared_reference)),
          .peak_error = relative(std::abs(peak_of(signal) - peak), peak)};
}

}  // namespace seam
