#pragma once

#include <memory>

#include "numerical_client/solver/model.hpp"

namespace seam::solver {

/// Substructures that solve for the inner DOFs of `model`, and so answer at its interface alone.
/// Throws Error (input) if the inside is a mechanism.
SubstructureFactory condensed_factory(const std::shared_ptr<const Model>& model);

}  // namespace seam::solver
