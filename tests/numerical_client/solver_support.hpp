#pragma once

#include <functional>

#include "numerical_client/kinds.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {

using namespace solver;

using NodeReader = SubstructureFactory (*)(const Field&);

/// A started substructure, from the text of a node file.
struct Driven {
  Driven(NodeReader read, std::string_view text, double step = 0.01)
      : node(read(Field::read(Scratch().write("node.toml", text)))()),
        declared(node->start({.step = step})),
        step(step) {
    command.motion = Motion::at_rest(dofs_of(node->describe().points).size());
    for (const Signal& input : node->describe().inputs) {
      command.inputs.push_back(*input.default_value);
    }
  }

  Answer ask() {
    node->ask(command);
    return node->answer();
  }
  Answer take() {
    Answer answer = ask();
    node->commit(command.motion);
    return answer;
  }
  Answer push(Vector displacement) {
    command.stage = Stage::statics;
    command.motion.displacement = std::move(displacement);
    return take();
  }
  /// Sets the first DOF's command to step `index` of u = amplitude sin(omega t).
  void aim_at_sine(int index, double amplitude, double omega) {
    command.stage = Stage::dynamics;
    command.time = index * step;
    command.time_step = index == 0 ? 0.0 : step;
    command.motion.displacement[0] = amplitude * std::sin(omega * command.time);
    command.motion.velocity[0] = amplitude * omega * std::cos(omega * command.time);
    command.motion.acceleration[0] = -omega * omega * command.motion.displacement[0];
  }

  std::unique_ptr<Substructure> node;
  Declaration declared;
  double step;
  Command command;
};

inline double entry(const SparseMatrix& matrix, int row = 0, int column = 0) {
  for (const auto& found : matrix.entries()) {
    if (found.row == row && found.column == column) return found.value;
  }
  return 0.0;
}

inline std::string refusal(NodeReader read, std::string_view text) {
  return message_of([&] { Driven(read, text); });
}

}  // namespace seam::testing
