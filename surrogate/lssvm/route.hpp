#pragma once

#include "surrogate/training_set.hpp"

namespace seam::lssvm {

/// Consecutive steps through a sequence, which are counted in strides. The move to `start` is taken
/// as slow. From there to `first` the features only settle, and from there to `end` they are true.
struct Leg {
  std::size_t start = 0;
  std::size_t first = 0;
  std::size_t end = 0;
};

using Route = std::vector<Leg>;

/// The number of steps in a sequence, if every `stride`th row is one.
inline std::size_t steps_in(const Sequence& sequence, std::size_t stride) {
  return (sequence.rows() + stride - 1) / stride;
}

/// A short way through a long sequence, by `count` excerpts: spread evenly, and one of them where
/// the output is greatest. Between them it visits only the turning points of the displacements.
/// Those are all that yield and ageing remember, and what depends on time soon forgets the rest.
/// A sequence that this would hardly shorten is one leg.
Route excerpts_of(const Sequence& sequence, const Shape& shape, std::size_t output,
                  std::size_t stride, std::size_t count);

}  // namespace seam::lssvm
