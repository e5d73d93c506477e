#include "numerical_client/solver/condensed.hpp"

#include <limits>
#include <numbers>

#include "core/dynamics/vectors.hpp"
#include "numerical_client/solver/condensation.hpp"
#include "numerical_client/solver/interior.hpp"

namespace seam::solver {
namespace {

constexpr std::array quantities = {&Motion::displacement, &Motion::velocity, &Motion::acceleration};
constexpr std::array derivatives = {&Matrices::stiffness, &Matrices::damping, &Matrices::mass};
/// With more DOFs at the interface, solving again is as quick as adding up their influences.
constexpr std::size_t most_influencing_dofs = 32;

/// What all the substructures of one model have in common.
struct Shared {
  std::shared_ptr<const Model> model;
  InterfaceProbes probes;
  Matrices slow;
  double longest_substep;
};

/// The longest period that shaking along an axis excites, by Rayleigh's quotient; 0 if none.
double fundamental_period(const Model& model, const StaticCondensation& condensation) {
  double longest = 0.0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Vector3 pull{};
    pull[axis] = 1.0;
    Vector load(model.size());
    model.ground_mass.add_product(pull, load);
    const Vector shape = condensation.deflection(load);
    Vector momentum(model.size());
    model.linear.mass.add_product(shape, momentum);
    const double work = dot(shape, load);
    if (work > 0.0) longest = std::max(longest, std::sqrt(dot(shape, momentum) / work));
  }
  return 2.0 * std::numbers::pi * longest;
}

/// The shortest period, or 2 pi times the shortest relaxation time, of any inner DOF on its own.
double shortest_period(const Matrices& matrices, std::size_t interface_size) {
  const Vector stiffness = matrices.stiffness.diagonal();
  const Vector damping = matrices.damping.diagonal();
  const Vector mass = matrices.mass.diagonal();
  double rate = 0.0;
  for (std::size_t i = interface_size; i < mass.size(); ++i) {
    if (mass[i] > 0.0) {
      rate = std::max({rate, std::sqrt(std::abs(stiffness[i]) / mass[i]), damping[i] / mass[i]});
    } else if (damping[i] > 0.0) {
      rate = std::max(rate, stiffness[i] / damping[i]);
    }
  }
  return rate > 0.0 ? 2.0 * std::numbers::pi / rate : std::numeric_limits<double>::infinity();
}

// At 300 steps a period, the period is right to 4e-5. A large structure's shortest periods carry
// next to no mass, and those far below a hundredth of a second follow any earthquake statically.
double choose_substep(const Model& model, const Matrices& at_rest,
                      const StaticCondensation& condensation) {
  if (model.inner_step) return *model.inner_step;
  return std::max({shortest_period(at_rest, model.interface_size()) / 300.0,
                   fundamental_period(model, condensation) / 1000.0, 2.5e-4});
}

std::shared_ptr<const Model> linearised(const Model& model, Matrices matrices) {
  return std::make_shared<const Model>(Model{.description = model.description,
                                             .inner_points = model.inner_points,
                                             .linear = std::move(matrices)});
}

/// How a step's solution follows one quantity of one DOF of the interface, if the inside is linear.
struct Influence {
  Vector Motion::*quantity;
  std::size_t dof;
  Motion motion;  // Without the zeros at its end.
  Vector force;   // At the interface.
};

void add_part(double factor, const Vector& part, Vector& whole) {
  add_scaled(factor, part, std::span(whole).first(part.size()));
}

Motion without_last_zeros(const Motion& motion) {
  Motion trimmed;
  for (const auto quantity : quantities) {
    const Vector& values = motion.*quantity;
    const auto last =
        std::find_if(values.rbegin(), values.rend(), [](double x) { return x != 0.0; });
    (trimmed.*quantity).assign(values.begin(), last.base());
  }
  return trimmed;
}

class Condensed final : public LocalSubstructure {
 public:
  explicit Condensed(std::shared_ptr<const Shared> shared)
      : LocalSubstructure(shared->model->description),
        shared_(std::move(shared)),
        model_(*shared_->model),
        interior_(shared_->model, shared_->longest_substep),
        solved_{.motion = Motion::at_rest(model_.interface_size())} {}

  Declaration start(const Setup& setup) override {
    step_ = setup.step;
    if (step_ == 0.0) {
      declared_ = {shared_->slow};
    } else if (model_.is_linear()) {
      const bool are_few = model_.interface_size() <= most_influencing_dofs;
      declared_ = {differentiate(interior_, step_, are_few && shared_->probes.moves_singly()),
                   shared_->slow};
    } else {
      declared_ = {step_tangent(model_.at_rest(), step_), shared_->slow};
    }
    return declared_;
  }

  void commit(const Motion& motion) override {
    solve(last_command(), motion);
    interior_.keep();
    is_solved_ = false;
  }

  void reset() override {
    interior_.reset();
    is_solved_ = false;
  }

  Remarks stop() override { return model_.remarks; }

 private:
  void respond(const Command& command, Answer& answer) override {
    solve(command, command.motion);
    std::copy_n(interior_.state().restoring_force.begin(), answer.force.size(),
                answer.force.begin());
    if (!answer.outputs.empty()) interior_.find_outputs(answer.outputs);
    if (command.wants_tangent) answer.tangent = tangent(command.time_step);
  }

  void solve(const Command& command, const Motion& motion) {
    const bool is_same_step = is_solved_ && command.stage == solved_.stage &&
                              command.time_step == solved_.time_step &&
                              command.ground_acceleration == solved_.ground_acceleration &&
                              command.gravity == solved_.gravity;
    if (is_same_step && motion == solved_.motion) return;
    // Trials are never built on one another, whose rounding would keep them from repeating exactly.
    const bool is_commit = &motion != &command.motion;
    if (is_same_step && is_commit && !influences_.empty() && command.time_step == step_) {
      superpose(motion);
      return;
    }
    is_solved_ = false;
    interior_.solve(command, motion);
    solved_ = command;
    is_solved_ = !is_commit;
  }

  void superpose(const Motion& motion) {
    State& state = interior_.state();
    for (const Influence& influence : influences_) {
      const double change = (motion.*influence.quantity)[influence.dof] -
                            (solved_.motion.*influence.quantity)[influence.dof];
      for (const auto quantity : quantities) {
        add_part(change, influence.motion.*quantity, state.motion.*quantity);
      }
      add_part(change, influence.force, state.restoring_force);
    }
  }

  /// The derivatives of a step's force, from a linear interior at rest.
  Matrices differentiate(Interior& interior, double time_step, bool keep_influences) {
    const std::size_t size = model_.interface_size();
    Matrices matrices;
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      matrices.*derivatives[i] = shared_->probes.gather([&](const Vector& unit) {
        Command command{.time_step = time_step, .motion = Motion::at_rest(size)};
        command.motion.*quantities[i] = unit;
        interior.solve(command, command.motion);
        const State& state = interior.state();
        Vector force(state.restoring_force.data(), state.restoring_force.data() + size);
        if (keep_influences) {
          const auto dof = static_cast<std::size_t>(std::ranges::find(unit, 1.0) - unit.begin());
          influences_.push_back({quantities[i], dof, without_last_zeros(state.motion), force});
        }
        return force;
      });
    }
    return matrices;
  }

  Matrices step_tangent(Matrices whole, double time_step) {
    Interior linear(linearised(model_, std::move(whole)), shared_->longest_substep);
    return differentiate(linear, time_step, /*keep_influences=*/false);
  }

  Matrices tangent(double time_step) {
    if (time_step > 0.0) {
      return model_.is_linear() ? declared_.step : step_tangent(interior_.tangent(), time_step);
    }
    return {static_tangent(), declared_.step.damping, declared_.step.mass};
  }

  /// Unknown if the inside has become a mechanism.
  SparseMatrix static_tangent() {
    if (model_.is_linear()) return shared_->slow.stiffness;
    const Matrices whole{.stiffness = interior_.tangent().stiffness};
    const StaticCondensation condensation(whole, model_.interface_size());
    return condensation.is_mechanism() ? SparseMatrix()
                                       : condensation.slow(shared_->probes).stiffness;
  }

  std::shared_ptr<const Shared> shared_;
  const Model& model_;
  Interior interior_;
  double step_ = 0.0;
  Declaration declared_;
  std::vector<Influence> influences_;
  Command solved_;  // The trial that the interior holds, if `is_solved_`.
  bool is_solved_ = false;
};

}  // namespace

SubstructureFactory condensed_factory(const std::shared_ptr<const Model>& model) {
  const Matrices at_rest = model->at_rest();
  const StaticCondensation condensation(at_rest, model->interface_size());
  condensation.refuse_mechanism();
  const InterfaceProbes probes(at_rest, model->interface_size());
  const auto shared = std::make_shared<const Shared>(Shared{
      model, probes, condensation.slow(probes), choose_substep(*model, at_rest, condensation)});
  return [shared] { return std::make_unique<Condensed>(shared); };
}

}  // namespace seam::solver
