#include "surrogate/bandwidth.hpp"

#include <algorithm>
#include <cmath>

namespace seam {
namespace {

/// The mean square of `combine(earlier, now, later)`, over rows that lie `offset` apart.
template <typename Combine>
double mean_square(const Sequence& sequence, std::size_t output, std::size_t offset,
                   Combine combine) {
  const Vector& y = sequence.targets;
  const std::size_t outputs = y.size() / sequence.rows();
  const std::size_t reach = offset * outputs;
  double sum = 0.0;
  for (std::size_t i = reach + output; i + reach < y.size(); i += outputs)
    sum += std::pow(combine(y[i - reach], y[i], y[i + reach]), 2);
  return sum / static_cast<double>(sequence.rows());
}

double variance(const Sequence& sequence, std::size_t output) {
  const Vector& y = sequence.targets;
  double mean = 0.0;
  for (std::size_t i = output; i < y.size(); i += y.size() / sequence.rows()) mean += y[i];
  mean /= static_cast<double>(sequence.rows());
  return mean_square(sequence, output, 0, [&](double, double now, double) { return now - mean; });
}

/// The greatest, over the outputs, of `measure(sequence, output, rows in a step)` over the
/// variance.
template <typename Measure>
double greatest_share(const TrainingSet& set, double step, Measure measure) {
  double greatest = 0.0;
  for (std::size_t output = 0; output < set.shape.outputs; ++output) {
    double part = 0.0;
    double whole = 0.0;
    for (const Sequence& sequence : set.sequences) {
      part += measure(sequence, output, std::max(1L, std::lround(step / sequence.step)));
      whole += variance(sequence, output);
    }
    if (whole > 0.0) greatest = std::max(greatest, part / whole);
  }
  return greatest;
}

Extent extent_of(const TrainingSet& set, Vector Sequence::*rows, std::size_t width,
                 std::size_t column) {
  Extent extent{HUGE_VAL, -HUGE_VAL};
  for (const Sequence& sequence : set.sequences) {
    const Vector& values = sequence.*rows;
    for (std::size_t i = column; i < values.size(); i += width)
      extent = {std::min(extent.least, values[i]), std::max(extent.greatest, values[i])};
  }
  return extent;
}

}  // namespace

double bandwidth_step(const TrainingSet& set) {
  constexpr double tolerance = 0.003;
  constexpr double fewest_rows = 100.0;
  // The sag over two steps is four times that over one. Noise adds the same at any distance.
  const auto sag = [](const Sequence& sequence, std::size_t output, std::size_t offset) {
    const auto off_line = [](double a, double b, double c) { return (b - (a + c) / 2.0) / 4.0; };
    return mean_square(sequence, output, offset, off_line) -
           mean_square(sequence, output, 1, off_line);
  };
  double finest = HUGE_VAL;
  double shortest = HUGE_VAL;
  for (const Sequence& sequence : set.sequences) {
    finest = std::min(finest, sequence.step);
    shortest = std::min(shortest, sequence.step * static_cast<double>(sequence.rows()));
  }
  double best = finest;
  for (double decade = finest; decade > 0.0; decade *= 10.0) {
    for (const double multiple : {2.0, 3.0, 5.0, 10.0}) {
      const double step = multiple * decade;
      if (step * fewest_rows > shortest || greatest_share(set, step, sag) > tolerance * tolerance)
        return best;
      best = step;
    }
  }
  return best;
}

double mean_frequency(const TrainingSet& set, double step) {
  const double squared = greatest_share(
      set, step, [](const Sequence& sequence, std::size_t output, std::size_t offset) {
        const double interval = 2.0 * sequence.step * static_cast<double>(offset);
        return mean_square(sequence, output, offset,
                           [&](double a, double, double c) { return (c - a) / interval; });
      });
  return std::max(std::sqrt(squared), 1e-4 / step);
}

Extent channel_extent(const TrainingSet& set, std::size_t channel) {
  return extent_of(set, &Sequence::samples, set.shape.channels(), channel);
}

Extent output_extent(const TrainingSet& set, std::size_t output) {
  return extent_of(set, &Sequence::targets, set.shape.outputs, output);
}

}  // namespace seam
