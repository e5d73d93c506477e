#pragma once

#include "surrogate/lssvm/machine.hpp"
#include "surrogate/lssvm/rows.hpp"

namespace seam::lssvm {

/// Solves for the weights as the fixed-size LS-SVM of Suykens et al. (2002) does, in the primal,
/// for what the machine leaves unexplained. Of the regularisations in `strengths`, from the
/// strongest down, it takes the one that validates best, and returns it. With no held-out rows it
/// takes the last.
double fit_weights(Machine& machine, const SplitRows& rows, std::span<const double> strengths);

}  // namespace seam::lssvm
