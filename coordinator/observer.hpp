#pragma once

#include <cstdint>

#include "core/dynamics/assembly.hpp"
#include "core/dynamics/equation.hpp"

namespace seam {

/// A step that has just been committed. Step 0 of the first static stage is the structure at rest,
/// and step 0 of the dynamic stage is t = 0. A static step that moves a specimen several times is
/// seen once for each move.
struct Step {
  int stage;  ///< 0 for the dynamic stage, else the static stage's number.
  std::int64_t number;
  std::int64_t last;  ///< The number of this stage's last step.
  const Loading& loading;
  const State& state;
  const Equation& equation;
  const Assembly& assembly;

  bool is_dynamic() const { return stage == 0; }
};

/// Watches a run, on the stepping thread, so it must be quick. An Error from it ends the run.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void observe(const Step& step) = 0;
  /// Called once after the last step, however the run ended.
  virtual void finish() {}
};

}  // namespace seam
