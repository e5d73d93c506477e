#pragma once

#include <filesystem>
#include <memory>

#include "coordinator/iteration/split.hpp"

namespace seam {

/// The restoring force to apply at each played DOF, a value a step.
struct Guess {
  std::vector<Vector> forces;
};

/// The structure's solver: stepped substructures with the masses and damping, or a batch solver.
class StructureSide {
 public:
  /// Throws Error (input) for whatever a first run would refuse. Both must outlive the result.
  static std::unique_ptr<StructureSide> of(const Structure& structure, const Split& split);

  virtual ~StructureSide() = default;
  /// One solver run, from rest. Writes the `solution` file, or throws Error.
  virtual void solve(const Guess& guess, const std::filesystem::path& solution) = 0;
};

}  // namespace seam
