#pragma once

#include <span>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace seam {

/// Speeds up the iteration x <- x + g(x) by combining its last few iterates so that their g nearly
/// cancel: Anderson (1965), J. ACM 12(4), 547-560. In one unknown it is the secant method.
class Anderson {
 public:
  Anderson(std::size_t size, std::size_t depth);

  /// Forgets the iterates, as when g becomes another function.
  void clear() { seen_ = 0; }
  /// Takes the iterate and its plain step g(x), and replaces the step by the better one.
  void improve(std::span<const double> x, std::span<double> step);

 private:
  struct Pair {
    Vector x;
    Vector g;
  };

  std::vector<Pair> iterates_;  // A ring.
  std::vector<Pair> basis_;     // Differences from the newest iterate, made orthonormal in g.
  std::size_t seen_ = 0;
};

}  // namespace seam
