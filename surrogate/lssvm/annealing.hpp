#pragma once

#include <array>
#include <cstdint>
#include <functional>

namespace seam::lssvm {

using Pair = std::array<double, 2>;
using Cost = std::function<double(const Pair&)>;

struct Box {
  Pair least;
  Pair greatest;
};

/// The least point that coupled simulated annealing finds: Xavier-de-Souza, Suykens, Vandewalle and
/// Bolle (2010), with control of the acceptance variance. `cost` is called from several threads.
/// Stops early when the user interrupts.
Pair anneal(const Cost& cost, const Box& box, std::uint64_t seed);

/// The same for the simplex method of Nelder and Mead (1965), from `start`, until the costs agree
/// to 0.005.
Pair descend(Cost cost, const Box& box, Pair start);

}  // namespace seam::lssvm
