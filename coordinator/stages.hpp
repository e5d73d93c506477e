#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/final_state.hpp"
#include "coordinator/observer.hpp"
#include "coordinator/structure.hpp"
#include "coordinator/zigzag.hpp"
#include "core/dynamics/dynamic_start.hpp"
#include "core/dynamics/generalized_alpha.hpp"
#include "core/dynamics/statics.hpp"

namespace seam {

/// Takes a started structure through its static stages and then its dynamic one.
class Stages {
 public:
  /// Prepares every integrator, so that whatever would be refused is refused now, as Error (input).
  explicit Stages(const Structure& structure);

  /// In place of the static stages and the initial conditions.
  void go_on_from(const FinalState& earlier);

  /// Throws Error on a failure or an interrupt, once the observers have seen each step before it.
  /// `before_step` may wait, or throw.
  void run(const std::vector<Observer*>& observers,
           const std::function<void(const Command&)>& before_step = {});

  /// The first part of `run`.
  void run_statics(const std::vector<Observer*>& observers);

  /// What the dynamic stage has to say of its own accuracy.
  void add_remarks(Remarks& remarks) const;
  /// Of the step under way.
  std::string position() const;
  bool has_passed_statics() const { return has_passed_statics_; }
  const Vector& held_load() const { return held_load_; }
  const Vector3& gravity() const { return loading_.command.gravity; }

 private:
  struct Static {
    Static(Equation imposing, Convergence convergence)
        : equation(std::move(imposing)), integrator(equation, convergence) {}

    Equation equation;
    Statics integrator;
  };

  void prepare_statics();
  void prepare_dynamics();
  void run_static(std::size_t index);
  void run_dynamic();
  void choose_kind_of_step();
  template <typename Load>
  void run(Integrator& integrator, const Equation& equation, std::int64_t first, std::int64_t last,
           Load load);
  void check_bounds() const;

  const Structure& structure_;
  const Experiment& experiment_;
  std::optional<Static> at_rest_;
  std::deque<Static> statics_;
  std::optional<DynamicStart> start_;
  std::optional<GeneralizedAlpha> dynamics_;
  Zigzag zigzag_;
  bool iterates_for_zigzag_ = false;
  std::int64_t steps_iterated_for_zigzag_ = 0;

  std::vector<Observer*> observers_;
  std::function<void(const Command&)> before_step_;
  State state_;
  Loading loading_;
  Vector held_load_;
  bool has_outputs_ = false;
  bool has_passed_statics_ = false;
  int stage_ = 0;
  std::int64_t step_ = 0;
  std::int64_t last_step_ = 0;
};

/// Whether the dynamic steps iterate only while a force zigzags. A real-time step has no time to.
bool iterates_on_demand(const Analysis& analysis, const Description& whole);

/// Such as "step 12 (t = 0.06 s)". `stage` is 0 for the dynamic stage.
std::string position_of(const Experiment& experiment, int stage, std::int64_t step);

/// The weight of the experiment's point masses, at each DOF.
Vector weight_of_masses(const Experiment& experiment, const Vector3& gravity);

}  // namespace seam
