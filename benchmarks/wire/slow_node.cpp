// A spring that takes 5 ms over each trial without using the processor, as a specimen would.
// Prints its address, and serves until it is interrupted.

#include <chrono>
#include <iostream>
#include <thread>

#include <spdlog/spdlog.h>

#include "core/interrupt.hpp"
#include "substructure_server/server.hpp"

namespace seam {
namespace {

class SlowSpring final : public LocalSubstructure {
 public:
  SlowSpring() : LocalSubstructure({.kind = "slow spring", .points = {{"end", {Dof::ux}}}}) {}

  Declaration start(const Setup&) override { return {{SparseMatrix::diagonal(Vector{stiffness})}}; }
  void commit(const Motion&) override {}

 private:
  static constexpr double stiffness = 1e4;

  void respond(const Command& command, Answer& answer) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    answer.force[0] = stiffness * command.motion.displacement[0];
  }
};

}  // namespace
}  // namespace seam

int main() {
  spdlog::set_level(spdlog::level::off);
  seam::catch_interrupts();
  seam::NodeServer server([] { return std::make_unique<seam::SlowSpring>(); }, "127.0.0.1:0");
  std::cout << server.address() << std::endl;
  server.serve_until(seam::interrupted);
}
