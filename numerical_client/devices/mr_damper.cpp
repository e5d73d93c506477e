#include "numerical_client/devices/mr_damper.hpp"

#include "core/error.hpp"
#include "core/signals/hermite.hpp"

namespace seam::solver {
namespace {

constexpr double most_substeps = 1e7;

/// The inner variables, or their rates.
struct Inner {
  double slip = 0.0;  // x - y
  double z = 0.0;
  double u = 0.0;

  Inner plus(double factor, const Inner& other) const {
    return {slip + factor * other.slip, z + factor * other.z, u + factor * other.u};
  }
};

struct DamperState {
  double x = 0.0;
  double velocity = 0.0;
  Inner inner;
};

SparseMatrix scalar(double value) { return {1, 1, {{0, 0, value}}}; }

class SpencerDamper final : public LocalSubstructure {
 public:
  explicit SpencerDamper(const MrDamper& damper)
      : LocalSubstructure({.kind = "mr-damper",
                           .points = {{"end", {damper.dof}}},
                           .inputs = {{"voltage", "V", damper.voltage}},
                           .outputs = {{"force", "N"}, {"stroke", "m"}, {"velocity", "m/s"}},
                           .can_revert = true,
                           .can_reset = true}),
        d_(damper) {
    reset();
  }

  // Past yield, where it spends its time, it is the dashpots c0 and c1 in series.
  Declaration start(const Setup&) override {
    const double u = d_.voltage;
    return {{scalar(d_.force_factor * d_.k1),
             scalar(d_.force_factor * c0(u) * c1(u) / (c0(u) + c1(u)))}};
  }

  void commit(const Motion& motion) override {
    const double x = motion.displacement[0];
    const double velocity = motion.velocity[0];
    const bool is_trial = x == trial_.x && velocity == trial_.velocity;
    committed_ = is_trial ? trial_ : after(last_command(), x, velocity);
  }

  void reset() override { committed_ = {.inner = {.u = d_.voltage}}; }

 private:
  double c0(double u) const { return d_.c0a + d_.c0b * u; }
  double c1(double u) const { return d_.c1a + d_.c1b * u; }
  double alpha(double u) const { return d_.alpha_a + d_.alpha_b * u; }

  double slip_rate(const Inner& inner, double velocity) const {
    const auto& [slip, z, u] = inner;
    return (c1(u) * velocity - alpha(u) * z - d_.k0 * slip) / (c0(u) + c1(u));
  }

  Inner rates(const Inner& inner, double velocity, double voltage) const {
    const double rate = slip_rate(inner, velocity);
    return {rate, rate * d_.hysteresis.slope(inner.z, rate), d_.eta * (voltage - inner.u)};
  }

  double force(const DamperState& state, Stage stage) const {
    const double rate =
        stage == Stage::statics ? 0.0 : state.velocity - slip_rate(state.inner, state.velocity);
    return d_.force_factor * (c1(state.inner.u) * rate + d_.k1 * (state.x - d_.x0));
  }

  /// A bound on the equations' eigenvalues throughout a step.
  double fastest_rate(double speed, double voltage) const {
    const Inner& inner = committed_.inner;
    const double dashpots = c0(std::min(inner.u, voltage)) + c1(std::min(inner.u, voltage));
    const double most_alpha = alpha(std::max(inner.u, voltage));
    const double slip_speed =
        speed + (most_alpha * d_.hysteresis.limit() + d_.k0 * std::abs(inner.slip)) / dashpots;
    return d_.hysteresis.sharpness() * slip_speed +
           (most_alpha * d_.hysteresis.steepest() + d_.k0) / dashpots + d_.eta;
  }

  // Runge-Kutta substeps short enough for the stiffest that the step can get, and a last shorter
  // one. Unlike error control, that makes the force continuous in the command.
  DamperState after(const Command& command, double x, double velocity) const {
    const double voltage = command.inputs[0];
    Inner inner = committed_.inner;
    if (command.time_step == 0.0) return {x, velocity, {inner.slip, inner.z, voltage}};
    const Hermite path(committed_.x, committed_.velocity, x, velocity, command.time_step);
    const double count = command.time_step * fastest_rate(path.speed_bound(), voltage) / 0.5;
    if (!(count < most_substeps)) {
      throw Error(ErrorKind::numerical,
                  "The MR damper cannot follow a move to {:g} m, at {:g} m/s, within {:g} s. Check "
                  "the units, and that the run is stable.",
                  x, velocity, command.time_step);
    }
    double last_speed = committed_.velocity;
    for (double done = 0.0; done < count; done += 1.0) {
      const double from = done / count;
      const double to = std::min(1.0, (done + 1.0) / count);
      const double h = (to - from) * command.time_step;
      const double middle_speed = path.velocity(0.5 * (from + to));
      const Inner k1 = rates(inner, last_speed, voltage);
      const Inner k2 = rates(inner.plus(0.5 * h, k1), middle_speed, voltage);
      const Inner k3 = rates(inner.plus(0.5 * h, k2), middle_speed, voltage);
      last_speed = path.velocity(to);
      const Inner k4 = rates(inner.plus(h, k3), last_speed, voltage);
      inner = inner.plus(h / 6.0, k1.plus(2.0, k2).plus(2.0, k3).plus(1.0, k4));
    }
    return {x, velocity, inner};
  }

  void respond(const Command& command, Answer& answer) override {
    if (!(command.inputs[0] >= 0.0)) {
      throw Error(ErrorKind::input, "The MR damper's voltage is {:g}; expected 0 V or more.",
                  command.inputs[0]);
    }
    const double x = command.motion.displacement[0];
    const double velocity = command.motion.velocity[0];
    trial_ = after(command, x, velocity);
    answer.force[0] = force(trial_, command.stage);
    answer.outputs = {answer.force[0], x, velocity};
    if (!command.wants_tangent) return;
    const auto derivative = [&](double dx, double dv) {
      const double moved = force(after(command, x + dx, velocity + dv), command.stage);
      return scalar((moved - answer.force[0]) / (dx + dv));
    };
    answer.tangent = {derivative(1e-9, 0.0), derivative(0.0, 1e-7)};
  }

  MrDamper d_;
  DamperState committed_;
  DamperState trial_;
};

}  // namespace

std::unique_ptr<Substructure> make_mr_damper(const MrDamper& damper) {
  return std::make_unique<SpencerDamper>(damper);
}

}  // namespace seam::solver
