// Prints the microseconds that a model of the MR damper takes for a trial and its commit.
#include <chrono>
#include <cmath>

#include <fmt/core.h>

#include "surrogate/node.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  constexpr int steps = 100'000;
  seam::Command command{.time_step = 2e-4, .motion = seam::Motion::at_rest(1), .inputs = {1.0}};
  const std::unique_ptr<seam::Substructure> node = seam::load_surrogate(argv[1])();
  node->start({command.time_step});
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    const double phase = 38.0 * command.time_step * step;
    command.motion.displacement[0] = 0.003 * std::sin(phase);
    command.motion.velocity[0] = 0.003 * 38.0 * std::cos(phase);
    node->ask(command);
    node->answer();
    node->commit(command.motion);
  }
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{}\n", taken.count() / steps);
}
