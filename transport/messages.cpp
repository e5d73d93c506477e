#include "transport/messages.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "transport/wire_values.hpp"

namespace seam {
namespace {

using namespace wire;
using Signals = google::protobuf::RepeatedPtrField<v1::Signal>;

/// By the numbers of v1::Failure::Kind.
constexpr std::array error_kinds = {ErrorKind::system,     ErrorKind::input,
                                    ErrorKind::connection, ErrorKind::numerical,
                                    ErrorKind::safety,     ErrorKind::interrupted};

constexpr RowRange one_row{0, 1};

void encode(const SparseMatrix& matrix, v1::Matrix& message) {
  for (const auto& [row, column, value] : matrix.entries()) {
    message.add_rows(row);
    message.add_columns(column);
    message.add_values(value);
  }
}

SparseMatrix decode(const v1::Matrix& message, std::size_t dofs) {
  const int count = message.values_size();
  if (message.rows_size() != count || message.columns_size() != count) {
    throw ProtocolBreach("a matrix has {} rows and {} columns for its {} values",
                         message.rows_size(), message.columns_size(), count);
  }
  std::vector<SparseMatrix::Entry> entries;
  entries.reserve(count);
  for (int i = 0; i < count; ++i) {
    const std::uint32_t row = message.rows(i);
    const std::uint32_t column = message.columns(i);
    if (row >= dofs || column >= dofs) {
      throw ProtocolBreach("a matrix has an entry at ({}, {}); expected indices below {}", row,
                           column, dofs);
    }
    entries.push_back({static_cast<int>(row), static_cast<int>(column), message.values(i)});
  }
  return {dofs, dofs, std::move(entries)};
}

bool is_known(const SparseMatrix& matrix) { return matrix.rows() > 0; }

void encode(const Matrices& matrices, v1::Matrices& message) {
  if (is_known(matrices.stiffness)) encode(matrices.stiffness, *message.mutable_stiffness());
  if (is_known(matrices.damping)) encode(matrices.damping, *message.mutable_damping());
  if (is_known(matrices.mass)) encode(matrices.mass, *message.mutable_mass());
}

Matrices decode(const v1::Matrices& message, std::size_t dofs) {
  Matrices matrices;
  if (message.has_stiffness()) matrices.stiffness = decode(message.stiffness(), dofs);
  if (message.has_damping()) matrices.damping = decode(message.damping(), dofs);
  if (message.has_mass()) matrices.mass = decode(message.mass(), dofs);
  return matrices;
}

template <typename Items>
void check_names(const Items& items, const char* what) {
  std::set<std::string_view> names;
  for (const auto& item : items) {
    if (item.name().empty()) throw ProtocolBreach("one of its {} has no name", what);
    if (printable(item.name()) != item.name()) {
      throw ProtocolBreach("one of its {} has a control character in its name", what);
    }
    if (!names.insert(item.name()).second) {
      throw ProtocolBreach("two of its {} are named '{}'", what, item.name());
    }
  }
}

void encode(const std::vector<Signal>& signals, Signals& messages) {
  for (const Signal& signal : signals) {
    v1::Signal& message = *messages.Add();
    message.set_name(signal.name);
    message.set_unit(signal.unit);
    if (signal.default_value) message.set_default_value(*signal.default_value);
  }
}

std::vector<Signal> decode(const Signals& messages, const char* what) {
  check_names(messages, what);
  std::vector<Signal> signals;
  for (const v1::Signal& message : messages) {
    signals.push_back({message.name(), printable(message.unit())});
    if (message.has_default_value()) signals.back().default_value = message.default_value();
    if (!std::isfinite(message.default_value())) {
      throw ProtocolBreach("the default of '{}' is not finite", message.name());
    }
  }
  return signals;
}

Point decode(const v1::Point& message) {
  Point point{message.name()};
  if (message.dofs().empty()) throw ProtocolBreach("point '{}' has no DOFs", point.name);
  for (const int number : message.dofs()) {
    const Dof dof = static_cast<Dof>(number);
    if (!v1::Point::Dof_IsValid(number) || std::ranges::count(point.dofs, dof) > 0) {
      throw ProtocolBreach("point '{}' has an unknown or repeated DOF, {}", point.name, number);
    }
    point.dofs.push_back(dof);
  }
  return point;
}

}  // namespace

VectorSizes::VectorSizes(const Description& description)
    : dofs(dofs_of(description.points).size()),
      inputs(description.inputs.size()),
      outputs(description.outputs.size()),
      measured(description.measures_motion ? dofs : 0),
      limits(description.limits.size()) {}

std::string printable(std::string text) {
  std::erase_if(text,
                [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F; });
  return text;
}

void encode(const Description& description, v1::Description& message) {
  message.set_kind(description.kind);
  for (const Point& point : description.points) {
    v1::Point& entry = *message.add_points();
    entry.set_name(point.name);
    for (const Dof dof : point.dofs) entry.add_dofs(static_cast<v1::Point::Dof>(dof));
  }
  encode(description.inputs, *message.mutable_inputs());
  encode(description.outputs, *message.mutable_outputs());
  put(description.own_mass, message.mutable_own_mass());
  message.set_needs_ground_motion(description.needs_ground_motion);
  message.set_can_revert(description.can_revert);
  message.set_can_reset(description.can_reset);
  message.set_measures_motion(description.measures_motion);
  message.set_is_hardware(description.is_hardware);
  message.set_is_real_time(description.is_real_time);
  message.set_is_simulated(description.is_simulated);
  message.set_can_rehearse(description.can_rehearse);
  message.set_can_rehearse_motion(description.can_rehearse_motion);
  for (const std::string& limit : description.limits) message.add_limits(limit);
  message.set_step_duration(description.step_duration);
}

Description decode(const v1::Description& message) {
  Description description{.kind = printable(message.kind()),
                          .inputs = decode(message.inputs(), "inputs"),
                          .outputs = decode(message.outputs(), "outputs"),
                          .needs_ground_motion = message.needs_ground_motion(),
                          .can_revert = message.can_revert(),
                          .can_reset = message.can_reset(),
                          .measures_motion = message.measures_motion(),
                          .is_hardware = message.is_hardware(),
                          .is_real_time = message.is_real_time(),
                          .is_simulated = message.is_simulated(),
                          .can_rehearse = message.can_rehearse(),
                          .can_rehearse_motion = message.can_rehearse_motion(),
                          .step_duration = message.step_duration()};
  check_time(message.step_duration(), "step_duration");
  for (const std::string& limit : message.limits()) description.limits.push_back(printable(limit));
  if (message.points().empty()) throw ProtocolBreach("its description has no points");
  check_names(message.points(), "points");
  for (const v1::Point& point : message.points()) description.points.push_back(decode(point));
  if (!message.own_mass().empty()) check_size(message.own_mass(), 3, "own_mass");
  if (!all_finite(view(message.own_mass()))) throw ProtocolBreach("'own_mass' is not finite");
  std::ranges::copy(message.own_mass(), description.own_mass.begin());
  return description;
}

void encode(const Setup& setup, v1::Start& message) {
  message.set_step(setup.step);
  message.set_allow_extrapolation(setup.allow_extrapolation);
  message.set_rehearsal(setup.rehearsal);
  message.set_motion_alone(setup.motion_alone);
  put(setup.present_displacement, message.mutable_present_displacement());
  if (setup.resumed_after) message.set_resumed_after(*setup.resumed_after);
}

void check(const v1::Start& message, const VectorSizes& sizes) {
  check_time(message.step(), "step");
  if (message.present_displacement().empty()) return;
  check_size(message.present_displacement(), sizes.dofs, "present_displacement");
}

Setup decode(const v1::Start& message) {
  Setup setup{message.step(), message.allow_extrapolation(), message.rehearsal(),
              message.motion_alone()};
  take_finite(view(message.present_displacement()), "displacement", setup.present_displacement);
  if (message.has_resumed_after()) setup.resumed_after = message.resumed_after();
  return setup;
}

void encode(const Declaration& declaration, v1::Declaration& message) {
  encode(declaration.step, *message.mutable_step());
  if (declaration.slow) encode(*declaration.slow, *message.mutable_slow());
}

Declaration decode(const v1::Declaration& message, const VectorSizes& sizes) {
  Declaration declaration{decode(message.step(), sizes.dofs)};
  if (message.has_slow()) declaration.slow = decode(message.slow(), sizes.dofs);
  return declaration;
}

void encode(const Command& command, v1::Trial& message) {
  message.set_stage(command.stage == Stage::statics ? v1::Trial::STATICS : v1::Trial::DYNAMICS);
  message.set_time(command.time);
  message.set_time_step(command.time_step);
  put_motion(command.motion, one_row, command.motion.displacement.size(), message);
  put(command.ground_acceleration, message.mutable_ground_acceleration());
  put(command.gravity, message.mutable_gravity());
  put(command.inputs, message.mutable_inputs());
  message.set_final(command.final);
  message.set_wants_tangent(command.wants_tangent);
}

void check(const v1::Trial& message, const VectorSizes& sizes) {
  if (!v1::Trial::Stage_IsValid(message.stage())) throw ProtocolBreach("'stage' is unknown");
  check_time(message.time(), "time");
  check_time(message.time_step(), "time_step");
  check_motion(message, sizes.dofs);
  check_size(message.ground_acceleration(), 3, "ground_acceleration");
  check_size(message.gravity(), 3, "gravity");
  check_size(message.inputs(), sizes.inputs, "inputs");
}

void decode(const v1::Trial& message, Command& command) {
  command.stage = message.stage() == v1::Trial::STATICS ? Stage::statics : Stage::dynamics;
  command.time = message.time();
  command.time_step = message.time_step();
  take_motion(message, one_row, message.displacement_size(), command.motion);
  take_finite(view(message.ground_acceleration()), "ground motion", command.ground_acceleration);
  take_finite(view(message.gravity()), "gravity", command.gravity);
  take_finite(view(message.inputs()), "input", command.inputs);
  command.final = message.final();
  command.wants_tangent = message.wants_tangent();
}

void encode(const Answer& answer, v1::Answer& message) {
  put(answer.force, message.mutable_force());
  put(answer.outputs, message.mutable_outputs());
  put(answer.measured.displacement, message.mutable_measured_displacement());
  put(answer.measured.velocity, message.mutable_measured_velocity());
  put(answer.measured.acceleration, message.mutable_measured_acceleration());
  put(answer.nearness, message.mutable_nearness());
  const Matrices& tangent = answer.tangent;
  if (is_known(tangent.stiffness) || is_known(tangent.damping) || is_known(tangent.mass)) {
    encode(tangent, *message.mutable_tangent());
  }
}

void decode(const v1::Answer& message, const VectorSizes& sizes, Answer& answer) {
  take(message.force(), sizes.dofs, "force", answer.force);
  take(message.outputs(), sizes.outputs, "outputs", answer.outputs);
  auto& [displacement, velocity, acceleration] = answer.measured;
  take(message.measured_displacement(), sizes.measured, "measured_displacement", displacement);
  take(message.measured_velocity(), sizes.measured, "measured_velocity", velocity);
  take(message.measured_acceleration(), sizes.measured, "measured_acceleration", acceleration);
  take(message.nearness(), message.nearness().empty() ? 0 : sizes.limits, "nearness",
       answer.nearness);
  answer.tangent = decode(message.tangent(), sizes.dofs);
}

void encode(const Motion& motion, v1::Commit& message) {
  put_motion(motion, one_row, motion.displacement.size(), message);
}

void check(const v1::Commit& message, const VectorSizes& sizes) {
  check_motion(message, sizes.dofs);
}

void decode(const v1::Commit& message, Motion& motion) {
  take_motion(message, one_row, message.displacement_size(), motion);
}

void encode(const Remarks& remarks, v1::Remarks& message) {
  for (const auto& [name, value] : remarks.figures) {
    v1::Remarks::Figure& figure = *message.add_figures();
    figure.set_name(name);
    figure.set_value(value);
  }
  for (const std::string& warning : remarks.warnings) message.add_warnings(warning);
}

Remarks decode(const v1::Remarks& message) {
  check_names(message.figures(), "figures");
  Remarks remarks;
  for (const std::string& text : message.warnings()) remarks.warnings.push_back(printable(text));
  for (const v1::Remarks::Figure& figure : message.figures()) {
    remarks.figures.emplace_back(figure.name(), figure.value());
  }
  return remarks;
}

void encode(const Error& error, v1::Failure& message) {
  const auto number = std::ranges::find(error_kinds, error.kind()) - error_kinds.begin();
  message.set_kind(static_cast<v1::Failure::Kind>(number));
  message.set_message(error.what());
}

Error decode(const v1::Failure& message) {
  const auto number = static_cast<std::size_t>(message.kind());
  return {number < error_kinds.size() ? error_kinds[number] : ErrorKind::system, "{}",
          printable(message.message())};
}

}  // namespace seam
