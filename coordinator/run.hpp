#pragma once

#include <filesystem>
#include <optional>

#include "coordinator/experiment.hpp"
#include "coordinator/observer.hpp"
#include "coordinator/request.hpp"
#include "coordinator/results/summary.hpp"
#include "core/run_controls.hpp"

namespace seam {

namespace live {
class Board;
}

struct RunOptions {
  NodeLoader load_node;
  bool embedded = false;
  bool allow_extrapolation = false;
  std::optional<std::filesystem::path> out;
  std::optional<std::filesystem::path> after;  ///< The folder of a run to go on from.
  std::vector<std::string> models;             ///< For `after`; see Changes.
  bool rehearse = false;                       ///< Models stand in for the specimens.
  RunControls* controls = nullptr;
  live::Board* board = nullptr;  ///< What a console shows.
  /// They see each step after the recorders, and are finished with them. In a resumed run they see
  /// the journal's steps too, from the first, as fast as those are replayed.
  std::vector<Observer*> watchers;
  /// With which the experiment was read. Only a run that is given them can be resumed.
  std::optional<Overrides> overrides;
};

/// Steps a hybrid simulation and writes its folder. Until the first step, a fault is thrown as an
/// Error and leaves no folder. From then on it is told by the summary, and the results so far stay.
Summary run_experiment(const Experiment& experiment, const RunOptions& options);

/// Whether `folder` is that of a stepped run, with what it takes to resume it.
bool holds_stepped_run(const std::filesystem::path& folder);

/// Goes on with the stepped run in `run_folder`, from the end of its journal. What the run was
/// asked stands, but for `changes`; `options` only says how to load nodes, and who watches and
/// controls.
///
/// Until every node has been brought to the journal's end, a fault is thrown as an Error and leaves
/// the results as they were. From then on it is told by the summary.
Summary resume_run(const std::filesystem::path& run_folder, RunOptions options,
                   const Changes& changes);

}  // namespace seam
