#pragma once

#include "surrogate/lssvm/machine.hpp"
#include "surrogate/lssvm/rows.hpp"

namespace seam::lssvm {

/// A machine fitted without the held-out rows, and one with the same settings fitted to all.
struct MachinePair {
  Machine validated;
  Machine complete;
};

/// The recipe of Sharghi, Karami Mohammadi and Farrokh (2018), "Hybrid simulation of a frame
/// equipped with MR damper by utilizing least square support vector machine": displacement,
/// velocity and 15 stop operators on the velocity (on the displacement, without time), an RBF
/// kernel, and the dual system of their equation 5 on about 2000 rows. The kernel's width and the
/// regularisation are tuned by coupled simulated annealing, and then by Nelder and Mead's simplex.
MachinePair train_paper_machine(const TrainingSet& set, std::size_t output, std::uint64_t seed);

}  // namespace seam::lssvm
