#pragma once

#include <filesystem>
#include <memory>

#include "coordinator/iteration/accelerator.hpp"
#include "coordinator/iteration/prelude.hpp"
#include "coordinator/iteration/split.hpp"

namespace seam {

/// The structure's solver: stepped substructures with the masses and damping, or a batch solver.
class StructureSide {
 public:
  /// Throws Error (input) if a batch solver does not fit the points. All must outlive the result.
  static std::unique_ptr<StructureSide> of(const Structure& structure, const Split& split,
                                           const Prelude& prelude);

  virtual ~StructureSide() = default;
  /// Throws Error (input) if the integrator would refuse `guess`, whose forces may be empty.
  virtual void check(const Guess& /*guess*/) const {}
  /// One solver run, from the end of the prelude. Writes the `solution` file, or throws Error.
  virtual void solve(const Guess& guess, const std::filesystem::path& solution) = 0;
};

}  // namespace seam
