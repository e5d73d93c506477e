#pragma once

#include <string>

#include "core/contract/contract.hpp"

namespace seam {

/// Lines for people: what the node says of itself, and what it declares for this time step. Nothing
/// moves, and what may be a specimen is not even started.
std::string describe_node(std::unique_ptr<Substructure> node, double step);

/// A line for each clause, and under a broken one what to change.
std::string describe_findings(const std::vector<Finding>& findings);

}  // namespace seam
