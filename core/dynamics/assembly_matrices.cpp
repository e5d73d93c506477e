// An assembly's declared matrices and tangents, gathered from those of its members.

#include <algorithm>

#include "core/dynamics/assembly.hpp"

namespace seam {
namespace {

/// Stacks one of each member's matrices, as the derivative of the attached forces.
template <typename Pick>
SparseMatrix stack(const std::vector<Assembly::Member>& members, std::size_t forces,
                   std::size_t dofs, Pick pick) {
  std::vector<SparseMatrix::Entry> entries;
  for (const Assembly::Member& member : members) {
    const SparseMatrix own = member.part.placement.force_map * pick(member) * member.from_structure;
    for (const auto& [row, column, value] : own.entries()) {
      entries.push_back({row + static_cast<int>(member.first_force), column, value});
    }
  }
  return {forces, dofs, std::move(entries)};
}

template <typename Pick>
Matrices stack_all(const std::vector<Assembly::Member>& members, std::size_t forces,
                   std::size_t dofs, Pick pick) {
  Matrices stacked;
  for (const auto matrix : {&Matrices::stiffness, &Matrices::damping, &Matrices::mass}) {
    stacked.*matrix =
        stack(members, forces, dofs, [&](const auto& member) { return pick(member).*matrix; });
  }
  return stacked;
}

Matrices sum_at_dofs(const Matrices& stacked, const std::vector<int>& dofs, std::size_t size) {
  const SparseMatrix sum = SparseMatrix::selection(dofs, size).transposed();
  return {sum * stacked.stiffness, sum * stacked.damping, sum * stacked.mass};
}

void settle_stiffness(Assembly::Member& member) {
  const Part& part = member.part;
  Declaration& declared = member.declared;
  if (part.stiffness) {
    declared.step.stiffness = *part.stiffness;
    if (declared.slow) declared.slow->stiffness = *part.stiffness;
    return;
  }
  const bool is_unknown = declared.step.stiffness.rows() == 0;
  if (!part.probe || !(is_unknown || part.always_probe)) return;
  const SparseMatrix probed =
      part.probed ? *part.probed : probe_stiffness(*part.substructure, *part.probe);
  if (!part.probed) member.probing_moves = probing_moves(part.substructure->describe());
  member.was_probed = true;
  // A probe is slow, and so does not see the spring between the interface and an inner mass.
  if (declared.slow) declared.slow->stiffness = probed;
  if (!declared.slow || is_unknown) declared.step.stiffness = probed;
}

}  // namespace

Matrices Assembly::Member::in_structure(const Matrices& own) const {
  return {to_structure * own.stiffness * from_structure,
          to_structure * own.damping * from_structure, to_structure * own.mass * from_structure};
}

Declaration Assembly::start(const Setup& setup) {
  for_each_member([&](Member& member, Substructure& part) {
    Setup own = setup;
    own.present_displacement = member.part.present_displacement;
    own.resumed_after = member.part.resumed_after;
    member.declared = part.start(own);
  });
  for_each_member([](Member& member, Substructure&) { settle_stiffness(member); });
  const std::size_t forces = attached_dofs_.size();
  const std::size_t size = correction_.size();
  attached_step_ = stack_all(members_, forces, size, [](const Member& member) -> const Matrices& {
    return member.declared.step;
  });
  const Matrices slow = stack_all(
      members_, forces, size,
      [](const Member& member) -> const Matrices& { return member.declared.in_slow_motion(); });
  attached_slow_stiffness_ = slow.stiffness;
  return {sum_at_dofs(attached_step_, attached_dofs_, size),
          sum_at_dofs(slow, attached_dofs_, size)};
}

// Without the tangent of every part that has stiffness, the sum would mislead more than it helps.
void Assembly::collect_tangent() {
  const auto has_tangent = [](const Member& member) {
    return member.answer->tangent.stiffness.rows() > 0;
  };
  const auto is_helpful = [&](const Member& member) {
    return has_tangent(member) || member.declared.in_slow_motion().stiffness.is_zero();
  };
  answer_.tangent = {};
  if (!std::ranges::all_of(members_, is_helpful)) return;
  const auto tangent_of = [&](const Member& member) -> const Matrices& {
    if (has_tangent(member)) return member.answer->tangent;
    return command_->time_step == 0.0 ? member.declared.in_slow_motion() : member.declared.step;
  };
  answer_.tangent =
      sum_at_dofs(stack_all(members_, attached_dofs_.size(), correction_.size(), tangent_of),
                  attached_dofs_, correction_.size());
}

}  // namespace seam
