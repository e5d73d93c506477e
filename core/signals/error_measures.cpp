#include "core/signals/error_measures.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace seam {
namespace {

/// No error is none, even against a reference of zero.
double relative(double error, double size) { return error == 0.0 ? 0.0 : error / size; }

}  // namespace

void ErrorSums::add(std::span<const double> signal, std::span<const double> reference) {
  ErrorSums sums = *this;  // In registers, which members that a span may overlap cannot be.
  for (std::size_t i = 0; i < signal.size(); ++i) {
    sums.squared_error += (signal[i] - reference[i]) * (signal[i] - reference[i]);
    sums.squared_reference += reference[i] * reference[i];
    sums.peak = std::max(sums.peak, std::abs(signal[i]));
    sums.reference_peak = std::max(sums.reference_peak, std::abs(reference[i]));
  }
  sums.samples += signal.size();
  *this = sums;
}

ErrorMeasures ErrorSums::measures() const {
  return {.rmse = std::sqrt(squared_error / static_cast<double>(samples)),
          .relative_rmse = std::sqrt(relative(squared_error, squared_reference)),
          .peak_error = relative(std::abs(peak - reference_peak), reference_peak)};
}

ErrorMeasures measure_error(std::span<const double> signal, std::span<const double> reference) {
  if (signal.size() != reference.size() || signal.empty()) {
    throw Error(ErrorKind::input, "Cannot compare {} samples with a reference of {}.",
                signal.size(), reference.size());
  }
  ErrorSums sums;
  sums.add(signal, reference);
  return sums.measures();
}

}  // namespace seam
