#include "core/signals/record.hpp"

#include <cmath>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {

double Record::peak() const { return largest_magnitude(acceleration); }

double Record::at(double time) const {
  const double position = time / step;
  const auto last = static_cast<double>(std::ssize(acceleration) - 1);
  if (position >= 0.0 && position < last) {
    const auto before = static_cast<std::int64_t>(position);
    const double share = position - static_cast<double>(before);
    return acceleration[before] + share * (acceleration[before + 1] - acceleration[before]);
  }
  // A time that is a multiple of another step may round to just past the last sample.
  constexpr double rounding = 1e-13;
  return position >= 0.0 && position <= last * (1.0 + rounding) ? acceleration.back() : 0.0;
}

void Record::scale(double factor) {
  if (!std::isfinite(factor * peak())) {
    throw Error(ErrorKind::input, "A scale of {} makes the record '{}' infinite.", factor, title);
  }
  for (double& value : acceleration) value *= factor;
}

void Record::scale_to(double pga) {
  if (peak() == 0.0) {
    throw Error(ErrorKind::input, "The record '{}' is zero throughout, so it has no peak to scale.",
                title);
  }
  scale(pga / peak());
}

}  // namespace seam
