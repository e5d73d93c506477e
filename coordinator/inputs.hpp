#pragma once

#include <optional>
#include <span>
#include <vector>

#include "coordinator/experiment.hpp"

namespace seam {

/// The source of every substructure's named inputs, in the order of the assembly's.
class Inputs {
 public:
  struct Source {
    double value = 0.0;  ///< The constant, or the value until an output has been answered.
    std::optional<Series> series;
    std::optional<std::size_t> output;  ///< Among the assembly's outputs.
  };

  Inputs() = default;
  /// `nodes` describes each of the experiment's substructures. Throws Error (input).
  Inputs(const Experiment& experiment, const std::vector<const Description*>& nodes);

  const std::vector<Source>& sources() const { return sources_; }
  /// `last_outputs` are the assembly's, of the step before; empty before the first.
  void fill(double time, std::span<const double> last_outputs, Vector& values) const;

 private:
  std::vector<Source> sources_;
};

}  // namespace seam
