#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dynamics/probe.hpp"
#include "core/error.hpp"
#include "core/substructure.hpp"

namespace seam {

/// Where a substructure sits in a structure. Its points, mask, transform and scales all come down
/// to these matrices.
struct Placement {
  std::vector<int> dofs;    ///< The structure's DOFs that it is attached to.
  SparseMatrix motion_map;  ///< From their motion to its own.
  SparseMatrix force_map;   ///< From its own force to theirs.
  SparseMatrix ground_map;  ///< From the structure's x, y and z to its own.

  /// At `dofs`, one for one.
  static Placement direct(std::vector<int> dofs);
};

struct Part {
  std::string name;
  std::unique_ptr<Substructure> substructure;
  Placement placement;
  /// In its own coordinates, to be used in place of the stiffness that it declares.
  std::optional<SparseMatrix> stiffness;
  /// Allows probing if it declares no stiffness, or with `always_probe` even if it does.
  std::optional<Probe> probe;
  bool always_probe = false;
  /// What an earlier probe found of a specimen, which is then not probed again.
  std::optional<SparseMatrix> probed;
  Vector present_displacement;                 ///< See Setup.
  std::optional<std::uint64_t> resumed_after;  ///< Likewise.
};

/// Runs `action`, and throws its Error on with the substructure's name in front.
template <typename Action>
void on_behalf_of(const std::string& name, Action action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(error.kind(), "Substructure '{}': {}", name, error.what());
  }
}

/// Substructures joined at points, which together are one. All are asked before any is awaited.
/// Its inputs and outputs are those of its parts, in order, named "part.signal". Any error of a
/// part's is thrown on with that part's name, and so is an answer that is not finite.
///
/// A slow specimen never quite reaches its command. Its force is corrected, by its declared
/// stiffness, from the displacement that it measured to the one that it was told.
class Assembly final : public Substructure {
 public:
  /// A part, and what was last exchanged with it, in its own coordinates.
  struct Member {
    Part part;
    Declaration declared;  ///< After `start`, with the stiffness that is used.
    bool was_probed = false;
    std::uint64_t probing_moves = 0;  ///< The trials of the probing that left a trace.
    Command command;
    const Answer* answer = nullptr;
    Motion committed;
    std::size_t first_force = 0;  ///< Its place in `attached_forces`.
    std::size_t first_input = 0;
    std::size_t first_output = 0;
    SparseMatrix from_structure;  ///< From the motion of all DOFs to its own.
    SparseMatrix to_structure;    ///< From its own force to that at all DOFs.

    /// Its matrices, over all the structure's DOFs.
    Matrices in_structure(const Matrices& own) const;
  };

  Assembly(std::vector<Point> points, std::vector<Part> parts);

  const Description& describe() const override { return description_; }
  /// A stiffness that stays unknown counts as zero; see each member's declaration.
  Declaration start(const Setup& setup) override;
  void ask(const Command& command) override;
  const Answer& answer() override;
  void commit(const Motion& motion) override;
  void reset() override;
  /// Stops every part, whichever of them fail. Figures are named "part.figure".
  Remarks stop() override;

  const std::vector<Member>& members() const { return members_; }
  /// To be amended before `start`.
  Part& part(std::size_t index) { return members_[index].part; }
  /// The outputs of the last trial; zeros before the first.
  const Vector& outputs() const { return answer_.outputs; }
  /// Each member's force at the DOFs that it is attached to. After a commit, they are corrected to
  /// the committed motion by the declared matrices, as the integrator corrected their sum.
  const Vector& attached_forces() const { return attached_forces_; }
  /// The structure's DOF at which each of those forces acts.
  const std::vector<int>& attached_dofs() const { return attached_dofs_; }

 private:
  template <typename Action>
  void for_each_member(Action action) {
    for (Member& member : members_) {
      on_behalf_of(member.part.name, [&] { action(member, *member.part.substructure); });
    }
  }
  void collect_tangent();
  void correct_attached_forces(const Motion& committed);
  const Vector& force_at_command(const Member& member);

  Description description_;
  std::vector<Member> members_;
  std::vector<int> attached_dofs_;
  Matrices attached_step_;  // From the motion of all DOFs to the attached forces.
  SparseMatrix attached_slow_stiffness_;

  const Command* command_ = nullptr;
  Answer answer_;
  Vector attached_forces_;
  Vector correction_;
  Vector gap_;
  Vector own_force_;
};

}  // namespace seam
