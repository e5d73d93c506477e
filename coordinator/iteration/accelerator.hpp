#pragma once

#include <deque>
#include <string>
#include <vector>

#include "coordinator/iteration/pass.hpp"
#include "coordinator/iteration/twin.hpp"

namespace seam {

/// What the structure is solved under in place of the played substructures.
struct Guess {
  std::vector<Vector> forces;  ///< A restoring force at each played DOF, a value a step.
  /// If any, one for each played substructure, whose force comes on top.
  std::span<const Twin> twins;
};

/// Makes each pass's guess from the passes before it.
class Accelerator {
 public:
  enum class Method {
    none,     ///< The last answer, as in Gao et al. (2023).
    forces,   ///< The force that a model of the structure and the twins agree on.
    attached  ///< The twins, stepped with the structure, and the force that they miss.
  };
  static const std::vector<std::string>& method_names();
  /// The most passes that it looks back on.
  static constexpr std::size_t memory = 5;

  /// `work` is as for a ModalModel.
  Accelerator(Method method, std::vector<Twin> twins, Vector work, double step, std::size_t steps);

  /// Whether it wants a pass 0, in which the structure stands still and no solver runs.
  bool wants_probe() const { return method_ != Method::none; }
  /// A guess with no forces in it yet.
  Guess outline() const;
  /// `passes` are the latest in order, the newest being number `newest`. The guess is valid until
  /// the next.
  Guess next(const std::deque<Pass>& passes, std::size_t newest);

  /// With the passes, all that the next guess depends on.
  Vector state() const;
  void restore(std::span<const double> state);

 private:
  Guess first(const std::deque<Pass>& probe) const;
  void fit_twins(const std::deque<Pass>& passes);
  /// What the twins' force falls short of the answers by.
  std::vector<Vector> missed_force(const Pass& pass) const;

  Method method_;
  std::vector<Twin> twins_;
  Vector work_;
  double step_;
  std::size_t steps_;
};

}  // namespace seam
