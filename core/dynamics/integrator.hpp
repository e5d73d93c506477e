#pragma once

#include <cstdint>

#include "core/dynamics/equation.hpp"

namespace seam {

/// Takes the solution from one instant to the next. It asks the structure and never commits.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// Advances `state` to the instant of `loading`. Returns false if the structure has moved but is
  /// not yet in equilibrium, and so needs another advance under the same loading. If it throws,
  /// `state` is no longer a solution.
  virtual bool advance(const Loading& loading, State& state) = 0;
};

/// The one stepping loop, for the coordinator and for a solver's inside alike. For each step from
/// `first` to `last`, `load(step)` returns its Loading, and `observe(step)` follows each commit.
template <typename Load, typename Observe>
void run_steps(Integrator& integrator, Substructure& structure, State& state, std::int64_t first,
               std::int64_t last, Load&& load, Observe&& observe) {
  for (std::int64_t step = first; step <= last; ++step) {
    const Loading& loading = load(step);
    for (bool balanced = false; !balanced;) {
      balanced = integrator.advance(loading, state);
      structure.commit(state.motion);
      observe(step);
    }
  }
}

}  // namespace seam
