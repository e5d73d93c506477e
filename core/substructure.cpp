#include "core/substructure.hpp"

#include <algorithm>
#include <span>

#include "core/error.hpp"

namespace seam {
namespace {

void copy_row(const Vector& rows, std::size_t row, std::span<double> target) {
  std::copy_n(rows.data() + row * target.size(), target.size(), target.begin());
}

}  // namespace

void Substructure::reset() {
  throw Error(ErrorKind::input, "A substructure of kind '{}' cannot be reset to rest.",
              describe().kind);
}

Played Substructure::play(const History& history) {
  if (history.first_step == 0) reset();
  const Description& description = describe();
  const std::size_t dofs = dofs_of(description.points).size();
  Command command{.motion = Motion::at_rest(dofs), .inputs = Vector(description.inputs.size())};
  Played played;
  played.force.reserve(history.steps() * dofs);
  played.outputs.reserve(history.steps() * description.outputs.size());
  for (std::size_t row = 0; row < history.steps(); ++row) {
    const std::int64_t step = history.first_step + static_cast<std::int64_t>(row);
    command.time = static_cast<double>(step) * history.step;
    command.time_step = step == 0 ? 0.0 : history.step;
    copy_row(history.motion.displacement, row, command.motion.displacement);
    copy_row(history.motion.velocity, row, command.motion.velocity);
    copy_row(history.motion.acceleration, row, command.motion.acceleration);
    copy_row(history.ground_acceleration, row, command.ground_acceleration);
    copy_row(history.inputs, row, command.inputs);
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
