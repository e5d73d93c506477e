#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "coordinator/iteration/modal_model.hpp"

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
    forces,   ///< The force that a model of the structure and the played side agree on.
    attached  ///< The twins, stepped with the structure, and the force that they miss.
  };
  static const std::vector<std::string>& method_names();
  /// The most passes that it looks back on.
  static constexpr std::size_t memory = 5;

  /// What it knows before any pass.
  struct Given {
    std::vector<Twin> twins;
    std::vector<Vector> ground;  ///< As for `fit_modes`, like `work`.
    Vector work;
    double step = 0.0;
    std::size_t steps = 0;
    double tolerance = 0.0;
  };
  /// Has the played substructures answer the motion of a pass that no solver has run, and returns
  /// its residual.
  using Rehearse = std::function<double(Pass&)>;

  Accelerator(Method method, Given given) : method_(method), given_(std::move(given)) {}

  /// Whether it wants a pass 0, in which the structure stands still and no solver runs.
  bool wants_probe() const { return method_ != Method::none; }
  /// A guess with no forces in it yet.
  Guess outline() const;
  /// `passes` are the latest in order, and there are `residuals` for all from pass 1 on. The guess
  /// is valid until the next.
  Guess next(const std::deque<Pass>& passes, const Vector& residuals, const Rehearse& rehearse);

  /// With the passes, all that the next guess depends on.
  Vector state() const;
  void restore(std::span<const double> state);

 private:
  using Passes = std::vector<const Pass*>;

  Guess first(const Pass& still) const;
  void fit_twins(const Passes& passes);
  /// What the twins' force falls short of the answers by.
  std::vector<Vector> missed_force(const Pass& pass) const;
  /// The same for a blend of passes.
  std::vector<Vector> missed_force(const Passes& passes) const;
  std::vector<Vector> settle(const ModalModel& model, const Passes& blended, double goal,
                             const Rehearse& rehearse);

  Method method_;
  Given given_;
};

}  // namespace seam
