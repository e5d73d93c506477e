#pragma once

#include <functional>

#include "core/holding.hpp"
#include "substructure_server/hardware/lab_file.hpp"
#include "substructure_server/hardware/lab_node.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {

/// A node file's settings, with no log. Its model, if it names "model", is `stub`.
inline lab::LabSettings lab_settings(const std::string& text,
                                     const LinearStub& stub = LinearStub({matrix({{1e3}})})) {
  const Scratch scratch;
  scratch.write("model", "");
  lab::LabSettings settings =
      lab::read_lab_settings(Field::read(scratch.write("lab.toml", text)),
                             [stub](const std::filesystem::path&) -> SubstructureFactory {
                               return [stub] { return std::make_unique<LinearStub>(stub); };
                             });
  settings.log_folder.clear();
  return settings;
}

/// One simulated actuator with 0.1 m and 50 N either way, and what the arguments add.
inline std::string one_actuator(const std::string& actuator = "", const std::string& tables = "") {
  return "controller = { protocol = 'simulated', rate = 100 }\nsetup = { kind = 'one-actuator' }\n"
         "specimen = { model = 'model' }\n"
         "actuator = { name = 'ram', stroke = 0.1, force = 50" +
         actuator + " }\n" + tables;
}

/// An actuator that is at once where it is told, on a spring. It keeps what it was sent.
struct FakeRig {
  double position = 0.0;
  double stiffness = 100.0;
  double force_offset = 0.0;
  std::vector<lab::Target> moves;
  int connections = 0;
  std::function<void()> before_move = [] {};
  std::function<void(lab::Reading&)> after_exchange = [](lab::Reading&) {};

  lab::ControllerFactory factory() {
    struct Link final : lab::Controller {
      explicit Link(FakeRig& to) : rig(to) {}
      void read(lab::Reading& reading) override {
        reading.displacement[0] = rig.position;
        reading.force[0] = rig.stiffness * rig.position + rig.force_offset;
        rig.after_exchange(reading);
      }
      void move(const lab::Target& target, lab::Reading& reading) override {
        rig.before_move();
        rig.moves.push_back(target);
        rig.position = target.actuators[0];
        read(reading);
      }
      FakeRig& rig;
    };
    return [this] {
      ++connections;
      return std::make_unique<Link>(*this);
    };
  }
};

/// One final trial and its commit.
inline Answer step_to(Substructure& node, const Command& command) {
  node.ask(command);
  Answer answer = node.answer();
  node.commit(command.motion);
  return answer;
}

inline Answer step_to(Substructure& node, const Vector& displacement, Vector inputs = {}) {
  Command command{.stage = Stage::statics,
                  .motion = Motion::at_rest(displacement.size()),
                  .inputs = std::move(inputs)};
  command.motion.displacement = displacement;
  return step_to(node, command);
}

}  // namespace seam::testing
