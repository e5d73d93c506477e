#include "core/dynamics/anderson.hpp"

#include "core/dynamics/vectors.hpp"

namespace seam {

Anderson::Anderson(std::size_t size, std::size_t depth)
    : iterates_(depth + 1, {Vector(size), Vector(size)}),
      basis_(depth, {Vector(size), Vector(size)}) {}

void Anderson::improve(std::span<const double> x, std::span<double> step) {
  Pair& newest = iterates_[seen_ % iterates_.size()];
  std::ranges::copy(x, newest.x.begin());
  std::ranges::copy(step, newest.g.begin());

  // Modified Gram-Schmidt from the newest back, so that it is the stale differences that drop out.
  std::size_t rank = 0;
  for (std::size_t age = 1; age <= std::min(seen_, basis_.size()); ++age) {
    const Pair& older = iterates_[(seen_ - age) % iterates_.size()];
    Pair& next = basis_[rank];
    for (std::size_t i = 0; i < x.size(); ++i) {
      next.x[i] = newest.x[i] - older.x[i];
      next.g[i] = newest.g[i] - older.g[i];
    }
    const double whole = dot(next.g, next.g);
    for (const Pair& known : std::span(basis_).first(rank)) {
      const double overlap = dot(known.g, next.g);
      add_scaled(-overlap, known.g, next.g);
      add_scaled(-overlap, known.x, next.x);
    }
    const double fresh = dot(next.g, next.g);
    if (!(fresh > 1e-10 * whole)) continue;
    const double inverse_length = 1.0 / std::sqrt(fresh);
    for (double& value : next.g) value *= inverse_length;
    for (double& value : next.x) value *= inverse_length;
    const double share = dot(next.g, newest.g);
    add_scaled(-share, next.g, step);
    add_scaled(-share, next.x, step);
    ++rank;
  }
  ++seen_;
}

}  // namespace seam
