#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "coordinator/iteration/prelude.hpp"
#include "coordinator/iteration/split.hpp"
#include "coordinator/iteration/twin.hpp"

namespace seam {

/// The substructures that answer the structure's motion, a whole history at a time.
class PlayedSide {
 public:
  /// All must outlive this.
  PlayedSide(const Structure& structure, const Split& split, const Prelude& prelude);

  std::size_t dofs() const { return groups_.size(); }
  /// The pass that a solution holds, with no answers yet. With no solution, the structure stands
  /// still on the moving ground.
  Pass listen(const std::optional<std::filesystem::path>& solution,
              std::vector<Observer*> watchers = {});
  /// Plays the motion of `pass` to each, all nodes at once, with the ground's motion and the
  /// inputs that `listen` last heard. The answers are by the substructure's index.
  std::map<std::size_t, Played> play(const Pass& pass, bool provisional);
  /// Fills in the answers of `pass`, by playing it provisionally.
  void answer(Pass& pass);

  /// The acceleration of each of the experiment's ground motions, a value a step.
  std::vector<Vector> ground() const;
  /// A twin of each, as it has declared itself.
  std::vector<Twin> twins(const std::vector<Vector>& ground) const;
  /// For each DOF, the structure's work over the substructure's own: 1 unless it is scaled.
  Vector work() const;
  /// RMS(answered - applied) / RMS(answered), for the substructure where it is largest. Forces and
  /// moments count apart.
  double residual(const Pass& pass) const;

 private:
  std::map<std::size_t, Played> play_all() const;
  Played play_one(std::size_t index) const;
  std::size_t own_dofs(std::size_t index) const;

  const Structure& structure_;
  const Split& split_;
  const Prelude& prelude_;
  std::map<std::size_t, History> histories_;  // They hold a motion only while it is played.
  std::vector<std::size_t> groups_;  // For each DOF, the set that it shares a residual with.
};

}  // namespace seam
