#pragma once

#include <vector>

#include "coordinator/iteration/pass.hpp"

namespace seam {

/// Anderson's (1965) acceleration, with shares that vary along the history: at each time, those of
/// the passes, adding up to 1, in which their residuals so far nearly cancel. A history settles
/// from its start onwards, and shares for the whole of it would let its wild end spoil its start.
class Blend {
 public:
  explicit Blend(const std::vector<const Pass*>& passes);

  /// Adds the share that the pass at `index` has of `history` to `sum`.
  void add(std::size_t index, const Vector& history, Vector& sum) const;

 private:
  std::size_t block_;
  std::vector<Vector> shares_;  // At the start of each block of steps, and at the end.
};

}  // namespace seam
