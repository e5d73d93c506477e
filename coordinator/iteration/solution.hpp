#pragma once

#include <filesystem>
#include <map>

#include "coordinator/iteration/prelude.hpp"
#include "coordinator/iteration/row_file.hpp"

namespace seam {

// A solution is all that one run of the structure's solver found, as a row file. A step's row holds
// the displacements, velocities and accelerations, and then each substructure's force and outputs,
// in its own coordinates.

class SolutionWriter final : public Observer {
 public:
  SolutionWriter(const std::filesystem::path& file, const Structure& structure);

  /// Rows come either from the steps of a run, or piece by piece through `rows`.
  void observe(const Step& step) override;
  RowWriter& rows() { return rows_; }
  void finish() override { rows_.finish(); }

 private:
  RowWriter rows_;
  Vector force_;
  Vector correction_;
};

/// Shows a solution to observers as if it were being stepped. It asks no real substructure.
class Replay {
 public:
  /// The substructures in `answers`, by index, give those in place of what the solution holds.
  /// The references must outlive this. With no file, the structure stands still.
  Replay(const std::optional<std::filesystem::path>& file, const Structure& original,
         const Prelude& prelude, const std::map<std::size_t, Played>& answers);

  /// What the observers watch.
  const Structure& structure() const { return structure_; }
  void run_statics(const std::vector<Observer*>& observers);
  void run_dynamics(const std::vector<Observer*>& observers);

 private:
  const Prelude& prelude_;
  std::optional<RowReader> rows_;
  Structure structure_;
};

}  // namespace seam
