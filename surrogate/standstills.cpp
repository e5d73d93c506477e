#include "surrogate/standstills.hpp"

#include <algorithm>
#include <cmath>

namespace seam {

Recording without_standstills(const Recording& recording) {
  constexpr double least_move = 1e-3;  // Of the greatest.
  const std::size_t width = recording.layout.reading_size();
  const std::size_t outputs = recording.layout.outputs.size();
  const auto move = [&](std::size_t from, std::size_t to, std::size_t axis) {
    const double* displacements = &recording.readings[Shape::displacement(axis)];
    return std::abs(displacements[to * width] - displacements[from * width]);
  };
  Vector reach(recording.layout.axes, 1e-300);
  for (std::size_t row = 0; row < recording.rows(); ++row) {
    for (std::size_t axis = 0; axis < reach.size(); ++axis)
      reach[axis] = std::max(reach[axis], move(0, row, axis));
  }
  const auto distance = [&](std::size_t from, std::size_t to) {
    double sum = 0.0;
    for (std::size_t axis = 0; axis < reach.size(); ++axis)
      sum += move(from, to, axis) / reach[axis];
    return sum;
  };

  std::vector<std::size_t> kept = {0};
  std::size_t anchor = 0;
  for (std::size_t row = 1; row < recording.rows(); ++row) {
    const std::size_t before = kept[std::max<std::size_t>(kept.size(), 2) - 2];
    if (distance(anchor, row) > least_move)
      kept.push_back(anchor = row);
    else if (anchor > 0 && distance(before, row) > distance(before, kept.back()))
      kept.back() = row;
  }
  Recording moving{recording.source, recording.layout};
  for (const std::size_t row : kept) {
    std::copy_n(&recording.readings[row * width], width, std::back_inserter(moving.readings));
    std::copy_n(&recording.outputs[row * outputs], outputs, std::back_inserter(moving.outputs));
  }
  return moving;
}

}  // namespace seam
