#pragma once

#include "surrogate/training_set.hpp"

namespace seam::lssvm {

/// A way through part of a sequence, whose steps are counted in strides. The move to `start` is
/// slow, and ends at rest. From there to `first` the features only settle, at first by `leap` steps
/// at a time, and from there to `end` they are true.
struct Leg {
  static constexpr std::size_t fine_steps = 500;

  std::size_t start = 0;
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t leap = 1;

  std::size_t move_from(std::size_t step) const {
    return step + leap + fine_steps <= first ? leap : 1;
  }
};

using Route = std::vector<Leg>;

/// The number of steps in a sequence, if every `stride`th row is one.
inline std::size_t steps_in(const Sequence& sequence, std::size_t stride) {
  return (sequence.rows() + stride - 1) / stride;
}

/// A short way through a long sequence, by `count` excerpts: spread evenly, and one of them where
/// the output is greatest. Between them it visits only the turning points of the displacements.
/// Those are all that yield and ageing remember, and what depends on time soon forgets the rest.
/// `leap` is the most steps that still follow the motion. A sequence that this would hardly shorten
/// is one leg.
Route excerpts_of(const Sequence& sequence, const Shape& shape, std::size_t output,
                  std::size_t stride, std::size_t count, std::size_t leap);

}  // namespace seam::lssvm
