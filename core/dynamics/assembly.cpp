// The way of a step through an assembly. Its matrices are in assembly_matrices.cpp.

#include "core/dynamics/assembly.hpp"

#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

// Three products in one pass, since finding the entries costs more than the arithmetic.
void map_motion(const SparseMatrix& map, const Motion& from, Motion& to) {
  const auto* entry = map.entries().data();
  const auto* end = entry + map.entries().size();
  for (int row = 0; row < static_cast<int>(map.rows()); ++row) {
    double displacement = 0.0;
    double velocity = 0.0;
    double acceleration = 0.0;
    for (; entry != end && entry->row == row; ++entry) {
      displacement += entry->value * from.displacement[entry->column];
      velocity += entry->value * from.velocity[entry->column];
      acceleration += entry->value * from.acceleration[entry->column];
    }
    to.displacement[row] = displacement;
    to.velocity[row] = velocity;
    to.acceleration[row] = acceleration;
  }
}

}  // namespace

Placement Placement::direct(std::vector<int> dofs) {
  const SparseMatrix identity = SparseMatrix::diagonal(Vector(dofs.size(), 1.0));
  return {std::move(dofs), identity, identity, SparseMatrix::diagonal(Vector(3, 1.0))};
}

Assembly::Assembly(std::vector<Point> points, std::vector<Part> parts)
    : description_{
          .kind = "assembly", .points = std::move(points), .can_revert = true, .can_reset = true} {
  const std::size_t size = dofs_of(description_.points).size();
  for (Part& part : parts) {
    const Description& own = part.substructure->describe();
    const Placement& placement = part.placement;
    const SparseMatrix attached = SparseMatrix::selection(placement.dofs, size);
    const Motion rest = Motion::at_rest(placement.motion_map.rows());
    Member member{.command = {.motion = rest, .inputs = Vector(own.inputs.size())},
                  .committed = rest,
                  .first_force = attached_dofs_.size(),
                  .first_input = description_.inputs.size(),
                  .first_output = description_.outputs.size(),
                  .from_structure = placement.motion_map * attached,
                  .to_structure = attached.transposed() * placement.force_map};
    attached_dofs_.insert(attached_dofs_.end(), placement.dofs.begin(), placement.dofs.end());
    for (const auto signals : {&Description::inputs, &Description::outputs}) {
      for (Signal signal : own.*signals) {
        signal.name = part.name + "." + signal.name;
        (description_.*signals).push_back(std::move(signal));
      }
    }
    description_.needs_ground_motion |= own.needs_ground_motion;
    description_.can_revert &= own.can_revert;
    description_.can_reset &= own.can_reset;
    description_.is_hardware |= own.is_hardware;
    description_.is_real_time |= own.is_real_time;
    member.part = std::move(part);
    members_.push_back(std::move(member));
  }
  answer_.force.resize(size);
  answer_.outputs.resize(description_.outputs.size());
  attached_forces_.resize(attached_dofs_.size());
  correction_.resize(size);
}

void Assembly::ask(const Command& command) {
  command_ = &command;
  for_each_member([&](Member& member, Substructure& part) {
    Command& own = member.command;
    own.stage = command.stage;
    own.time = command.time;
    own.time_step = command.time_step;
    own.final = command.final;
    own.wants_tangent = command.wants_tangent;
    map_motion(member.from_structure, command.motion, own.motion);
    member.part.placement.ground_map.multiply(command.ground_acceleration, own.ground_acceleration);
    member.part.placement.ground_map.multiply(command.gravity, own.gravity);
    std::copy_n(command.inputs.data() + member.first_input, own.inputs.size(), own.inputs.data());
    part.ask(own);
  });
}

const Answer& Assembly::answer() {
  for_each_member([&](Member& member, Substructure& part) {
    const Answer& own = *(member.answer = &part.answer());
    if (!all_finite(own.force) || !all_finite(own.outputs)) {
      throw Error(ErrorKind::numerical, "It answered {} that is NaN or infinite.",
                  all_finite(own.force) ? "an output" : "a force");
    }
    member.part.placement.force_map.multiply(
        force_at_command(member), std::span(attached_forces_).subspan(member.first_force));
    std::ranges::copy(own.outputs, answer_.outputs.data() + member.first_output);
  });
  std::ranges::fill(answer_.force, 0.0);
  for (std::size_t i = 0; i < attached_dofs_.size(); ++i) {
    answer_.force[attached_dofs_[i]] += attached_forces_[i];
  }
  if (command_->wants_tangent) collect_tangent();
  return answer_;
}

const Vector& Assembly::force_at_command(const Member& member) {
  const Answer& own = *member.answer;
  if (own.measured.displacement.empty() || member.part.substructure->describe().is_real_time)
    return own.force;
  if (!all_finite(own.measured.displacement)) {
    throw Error(ErrorKind::numerical, "It measured a displacement that is NaN or infinite.");
  }
  gap_ = member.command.motion.displacement;
  add_scaled(-1.0, own.measured.displacement, gap_);
  own_force_ = own.force;
  member.declared.in_slow_motion().stiffness.add_product(gap_, own_force_);
  return own_force_;
}

void Assembly::commit(const Motion& motion) {
  correct_attached_forces(motion);
  for_each_member([&](Member& member, Substructure& part) {
    map_motion(member.from_structure, motion, member.committed);
    part.commit(member.committed);
  });
}

void Assembly::correct_attached_forces(const Motion& committed) {
  const auto correct = [&](const SparseMatrix& derivative, Vector Motion::*quantity) {
    if (derivative.is_zero()) return;
    for (std::size_t i = 0; i < correction_.size(); ++i) {
      correction_[i] = (committed.*quantity)[i] - (command_->motion.*quantity)[i];
    }
    derivative.add_product(correction_, attached_forces_);
  };
  correct(command_->time_step == 0.0 ? attached_slow_stiffness_ : attached_step_.stiffness,
          &Motion::displacement);
  correct(attached_step_.damping, &Motion::velocity);
  correct(attached_step_.mass, &Motion::acceleration);
}

void Assembly::reset() {
  for_each_member([](Member&, Substructure& part) { part.reset(); });
  std::ranges::fill(answer_.outputs, 0.0);
}

Remarks Assembly::stop() {
  Remarks all;
  std::exception_ptr first_failure;
  for (Member& member : members_) {
    const std::string& name = member.part.name;
    Remarks own;
    try {
      on_behalf_of(name, [&] { own = member.part.substructure->stop(); });
    } catch (const std::exception&) {
      if (!first_failure) first_failure = std::current_exception();
    }
    for (const auto& [figure, value] : own.figures)
      all.figures.emplace_back(name + "." + figure, value);
    for (const std::string& warning : own.warnings) {
      all.warnings.push_back(fmt::format("Substructure '{}': {}", name, warning));
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
  return all;
}

}  // namespace seam
