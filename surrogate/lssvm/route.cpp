#include "surrogate/lssvm/route.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace seam::lssvm {
namespace {

constexpr std::size_t true_steps = 2500;
/// At 20 a cycle, three times as long as the slowest creep among the candidates.
constexpr std::size_t settling_leaps = 1500;

/// One column of a sequence's samples or targets, step by step.
struct Stepped {
  const double* first;
  std::size_t spacing;
  std::size_t size;

  double operator[](std::size_t step) const { return first[step * spacing]; }
};

std::size_t step_of_peak(const Stepped& values) {
  std::size_t peak = 0;
  for (std::size_t step = 0; step < values.size; ++step) {
    if (std::abs(values[step]) > std::abs(values[peak])) peak = step;
  }
  return peak;
}

/// Adds the steps at which `values` turn back by more than a sensor's noise would.
void add_turns(const Stepped& values, std::vector<std::size_t>& turns) {
  const double least_return = 1e-3 * std::abs(values[step_of_peak(values)]);
  double direction = 1.0;
  std::size_t furthest = 0;
  for (std::size_t step = 0; step < values.size; ++step) {
    const double advance = direction * (values[step] - values[furthest]);
    if (advance < -least_return) {
      turns.push_back(furthest);
      direction = -direction;
    }
    if (advance > 0.0 || advance < -least_return) furthest = step;
  }
}

}  // namespace

Route excerpts_of(const Sequence& sequence, const Shape& shape, std::size_t output,
                  std::size_t stride, std::size_t count, std::size_t leap) {
  const std::size_t steps = steps_in(sequence, stride);
  const std::size_t part = steps / count;
  constexpr std::size_t single_steps = Leg::fine_steps + true_steps;
  const std::size_t excerpt_steps = single_steps + settling_leaps * leap;
  if (part < excerpt_steps || 2 * part < 3 * (single_steps + settling_leaps))
    return {{.end = steps}};

  std::vector<std::size_t> turns;
  for (std::size_t axis = 0; axis < shape.axes; ++axis)
    add_turns({&sequence.samples[Shape::displacement(axis)], stride * shape.channels(), steps},
              turns);
  std::ranges::sort(turns);
  const std::size_t peak = step_of_peak({&sequence.targets[output], stride * shape.outputs, steps});

  Route route;
  auto turn = turns.begin();
  for (std::size_t i = 0; i < count; ++i) {
    // An even spacing could lock on to one phase of a test that repeats.
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    const auto room = static_cast<double>(part - excerpt_steps);
    std::size_t end = i * part + excerpt_steps + static_cast<std::size_t>(share * room);
    if (std::min(peak / part, count - 1) == i) {
      end = std::clamp(peak + true_steps / 2, i * part + excerpt_steps,
                       i + 1 < count ? (i + 1) * part : steps);
    }
    const std::size_t start = end - excerpt_steps;
    for (; turn != turns.end() && *turn < end; ++turn) {
      if (*turn < start) route.push_back({*turn, *turn + 1, *turn + 1});
    }
    route.push_back({start, end - true_steps, end, leap});
  }
  return route;
}

}  // namespace seam::lssvm
