#pragma once

#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "core/files/text_file.hpp"
#include "core/signals/error_measures.hpp"
#include "surrogate/node.hpp"
#include "surrogate/training.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {

/// A smooth motion from rest that never repeats, with a peak of about `amplitude`.
struct Wave {
  double amplitude = 0.02;
  double pace = 1.0;

  double displacement(double time) const {
    const double t = pace * time;
    return amplitude * (1.0 - std::exp(-t * t)) *
           (0.5 * std::sin(3.1 * t) + 0.3 * std::sin(7.3 * t) + 0.2 * std::sin(12.7 * t));
  }
  double velocity(double t) const {
    return (displacement(t + 1e-5) - displacement(t - 1e-5)) / 2e-5;
  }
  double acceleration(double t) const { return (velocity(t + 1e-4) - velocity(t - 1e-4)) / 2e-4; }
};

/// The force after a step to this displacement and velocity.
using Device = std::function<double(double displacement, double velocity, double time_step)>;

/// Steel of 5e5 N/m that yields at 7 mm and hardens by 2%.
inline Device bilinear() {
  return [elastic = 0.0, last = 0.0](double u, double, double) mutable {
    elastic = std::clamp(elastic + u - std::exchange(last, u), -0.007, 0.007);
    return 5e5 * (0.98 * elastic + 0.02 * u);
  };
}

/// A spring of 1e5 N/m beside a dashpot of 8000 N s/m.
inline Device viscoelastic() {
  return [](double u, double v, double) { return 1e5 * u + 8000.0 * v; };
}

inline std::string table_of(const Device& device, Wave wave = {}, double step = 0.01,
                            double duration = 15.0) {
  std::string text = "time_s,displacement_m,velocity_m_s,force_N\n";
  for (double row = 0.0; row * step < duration; ++row) {
    const double u = wave.displacement(row * step);
    const double v = wave.velocity(row * step);
    text += fmt::format("{},{},{},{}\n", row * step, u, v, device(u, v, step));
  }
  return text;
}

/// Trains on one table, and returns the model's file.
inline std::string train_on(const Scratch& scratch, const std::string& table,
                            Family family = Family::lssvm, const TrainingOptions& options = {}) {
  const Recording recording = read_recording(scratch.write("test.csv", table), {});
  return scratch.write("test.model", encode_model(train({recording}, family, options).model));
}

inline History history_of(Wave wave, double step, double duration) {
  History history{.step = step};
  for (double row = 0.0; row * step < duration; ++row) {
    history.motion.displacement.push_back(wave.displacement(row * step));
    history.motion.velocity.push_back(wave.velocity(row * step));
    history.motion.acceleration.push_back(wave.acceleration(row * step));
  }
  history.ground_acceleration.resize(3 * history.motion.velocity.size());
  return history;
}

inline Vector forces_of(const Device& device, const History& history) {
  Vector forces;
  for (std::size_t row = 0; row < history.steps(); ++row) {
    forces.push_back(
        device(history.motion.displacement[row], history.motion.velocity[row], history.step));
  }
  return forces;
}

inline std::unique_ptr<Substructure> started(const std::string& model,
                                             const Setup& setup = {0.01}) {
  std::unique_ptr<Substructure> node = load_surrogate(model)();
  node->start(setup);
  return node;
}

}  // namespace seam::testing
