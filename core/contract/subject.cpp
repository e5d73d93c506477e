#include "core/contract/subject.hpp"

#include <utility>

#include <spdlog/spdlog.h>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/history.hpp"
#include "core/interrupt.hpp"

namespace seam::contract {
namespace {

auto moving_parts(History& history) {
  return std::array{&history.motion.displacement, &history.motion.velocity,
                    &history.motion.acceleration, &history.ground_acceleration};
}

}  // namespace

Subject::Subject(std::unique_ptr<Substructure> substructure, double step)
    : substructure_(std::move(substructure)),
      // A model's accuracy is not at issue here.
      declared_(substructure_->start({.step = step, .allow_extrapolation = true})) {}

Subject::~Subject() {
  try {
    stop();
  } catch (const std::exception& error) {
    spdlog::warn("{}", error.what());
  }
}

void Subject::stop() {
  if (!std::exchange(has_stopped_, true)) substructure_->stop();
}

const Answer& Subject::answer(bool final) {
  if (interrupted()) throw Error(ErrorKind::interrupted, "Interrupted.");
  command_.final = final;
  substructure_->ask(command_);
  const Answer& answer = substructure_->answer();
  if (!all_finite(answer.force) || !all_finite(answer.outputs)) {
    throw Error(ErrorKind::numerical, "Its answer at t = {:g} s is not finite.", command_.time);
  }
  return answer;
}

void Subject::settle(const Vector& inputs) {
  const Motion rest = Motion::at_rest(dofs_of(substructure_->describe().points).size());
  command_ = {.stage = Stage::statics, .motion = rest, .inputs = inputs};
  answer(/*final=*/true);
  substructure_->commit(rest);
}

void Subject::try_row(const History& history, std::size_t row, bool final, Played* answers) {
  fill_command(history, row, command_);
  const Answer& given = answer(final);
  if (answers == nullptr) return;
  answers->force.insert(answers->force.end(), given.force.begin(), given.force.end());
  answers->outputs.insert(answers->outputs.end(), given.outputs.begin(), given.outputs.end());
}

void Subject::try_beside(const History& history, std::size_t row) {
  // Ahead and behind in turn, by a few steps' motion: enough to yield or to unload.
  const double lead = (row % 2 == 0 ? 3.0 : -3.0) * history.step;
  fill_command(history, row, command_);
  Motion& motion = command_.motion;
  add_scaled(lead, motion.velocity, motion.displacement);
  add_scaled(lead, motion.acceleration, motion.velocity);
  answer(/*final=*/false);
}

void Subject::commit_row(const History& history, std::size_t row) {
  Command corrected;
  fill_command(history, row, corrected);
  substructure_->commit(corrected.motion);
}

void Subject::step(const History& history, std::size_t row, Played* answers) {
  try_row(history, row, /*final=*/true, answers);
  commit_row(history, row);
}

Played Subject::step_through(const History& history, std::size_t rows) {
  Played answers;
  for (std::size_t row = 0; row < rows; ++row) step(history, row, &answers);
  return answers;
}

History part_of(const History& history, std::size_t first, std::size_t count) {
  History part = history;
  part.first_step += static_cast<std::int64_t>(first);
  const auto cut = [&](Vector& rows) {
    const std::size_t width = rows.size() / history.steps();
    rows = Vector(rows.data() + first * width, rows.data() + (first + count) * width);
  };
  for (Vector* rows : moving_parts(part)) cut(*rows);
  cut(part.inputs);
  return part;
}

History scaled(History history, double factor) {
  for (Vector* rows : moving_parts(history)) {
    for (double& value : *rows) value *= factor;
  }
  return history;
}

}  // namespace seam::contract
