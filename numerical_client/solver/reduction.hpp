#pragma once

#include "numerical_client/solver/model.hpp"

namespace seam::solver {

/// Replaces the inside of a linear model by its modes, with the interface held, up to `frequency`
/// in Hz: Craig and Bampton (1968), AIAA J. 6(7), 1313-1319. Residual vectors stand in for the
/// modes left out: Dickens, Nakagawa and Wittbrodt (1997), Comput. Struct. 62(6), 985-998. Statics
/// stay exact, and outputs are recovered from the modes. The log and the model's remarks say what
/// was kept. Throws Error (input) if the inside is a mechanism or the modes are too many.
Model reduce(const Model& model, double frequency);

}  // namespace seam::solver
