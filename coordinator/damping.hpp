#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/experiment.hpp"
#include "core/dynamics/assembly.hpp"
#include "core/dynamics/equation.hpp"
#include "core/dynamics/modes.hpp"

namespace seam {

/// A `[[damping]]` table: viscous damping of the named substructures and of the masses that they
/// are attached to, as if no other substructure were there.
///
/// A ratio never damps the rigid motion of a part that only others hold, such as a building on
/// isolators: Rayleigh's mass term and modes are then those of the motion relative to its base.
class DampingRule {
 public:
  /// Throws Error (input).
  DampingRule(const Field& table, const Experiment& experiment);

  struct Result {
    SparseMatrix matrix;
    std::string account;  ///< What it covers and what it came to, in a sentence.
  };

  /// `whole` is that of the started `assembly`. Throws Error (input) if the modes named do not
  /// exist.
  Result apply(const Assembly& assembly, const Equation& whole) const;

 private:
  struct Covered {
    SparseMatrix stiffness;
    SparseMatrix mass;       // That which moves with the DOFs.
    SparseMatrix slow_mass;  // With that behind springs too.
  };

  void read_rayleigh();
  Covered gather(const Assembly& assembly, const Vector& masses) const;
  std::vector<Mode> vibrating_modes(const Covered& covered, std::size_t count) const;
  /// Returns whether it floats.
  bool hold_at_base(Covered& covered, const SparseMatrix& whole_stiffness) const;
  Vector anchor_periods(const Covered& covered) const;
  Result rayleigh(Covered covered, const SparseMatrix& whole_stiffness) const;
  Result modal(const Covered& covered) const;

  Field table_;
  bool is_modal_;
  std::vector<std::size_t> substructures_;
  std::vector<std::string> names_;
  Vector ratios_;
  std::vector<std::size_t> modes_;  // From 1.
  Vector periods_;
  std::optional<Rayleigh> factors_;
};

}  // namespace seam
