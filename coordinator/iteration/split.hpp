#pragma once

#include <optional>
#include <set>
#include <vector>

#include "coordinator/structure.hpp"

namespace seam {

/// An experiment's substructures, by index, on the two sides of an iteration.
struct Split {
  std::vector<std::size_t> played;
  /// The structure, if it is a batch solver. Otherwise all that are not played are stepped.
  std::optional<std::size_t> batch_solver;

  bool is_played(std::size_t substructure) const;
  std::set<std::size_t> unstepped() const;
};

/// Throws Error (input) for an experiment that iteration cannot solve as `seam run` would, and for
/// a substructure that cannot be reset. Nothing moves.
Split split_experiment(const Experiment& experiment,
                       const std::vector<std::unique_ptr<Substructure>>& substructures);

/// Throws Error (input) if gravity acts on a played substructure of the started `structure`.
void refuse_weight_of_played(const Structure& structure, const Split& split);

/// Throws Error (input) if an input follows the output of a played substructure, since the residual
/// would not tell whether it has settled.
void refuse_inputs_from_played(const Structure& structure, const Split& split);

}  // namespace seam
