#include "core/substructure.hpp"

#include "core/error.hpp"
#include "core/history.hpp"

namespace seam {

void Substructure::reset() {
  throw Error(ErrorKind::input, "A substructure of kind '{}' cannot be reset to rest.",
              describe().kind);
}

Played Substructure::play(const History& history) {
  if (history.first_step == 0) reset();
  const Description& description = describe();
  const std::size_t dofs = dofs_of(description.points).size();
  Command command;
  Played played;
  played.force.reserve(history.steps() * dofs);
  played.outputs.reserve(history.steps() * description.outputs.size());
  for (std::size_t row = 0; row < history.steps(); ++row) {
    fill_command(history, row, command);
    ask(command);
    const Answer& reply = answer();
    played.force.insert(played.force.end(), reply.force.begin(), reply.force.end());
    played.outputs.insert(played.outputs.end(), reply.outputs.begin(), reply.outputs.end());
    commit(command.motion);
  }
  return played;
}

LocalSubstructure::LocalSubstructure(Description description)
    : description_(std::move(description)) {
  const std::size_t dofs = dofs_of(description_.points).size();
  answer_.force.resize(dofs);
  answer_.outputs.resize(description_.outputs.size());
  if (description_.measures_motion) answer_.measured = Motion::at_rest(dofs);
}

}  // namespace seam
