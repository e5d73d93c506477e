#include "coordinator/iteration/iterate.hpp"

#include <spdlog/spdlog.h>

#include "coordinator/iteration/played_side.hpp"
#include "coordinator/iteration/solution.hpp"
#include "coordinator/iteration/structure_side.hpp"
#include "coordinator/outcome.hpp"
#include "coordinator/results/recorders.hpp"
#include "coordinator/results/resolved_inputs.hpp"

namespace seam {

Summary iterate_experiment(const std::filesystem::path& file, const Overrides& overrides,
                           const RunOptions& options, const IterationOptions& iteration) {
  const Experiment experiment = read_experiment(file, overrides);
  RunFolder folder(options.out, experiment);
  Summary summary = open_summary(experiment, folder, new_run_id());
  IterationSummary& progress = summary.iteration.emplace(
      IterationSummary{"none", iteration.tolerance.value_or(experiment.iteration.tolerance)});
  auto substructures =
      open_substructures(experiment, {summary.run_id, options.load_node, options.embedded});
  const Split split = split_experiment(experiment, substructures);
  Structure structure(experiment, std::move(substructures), Structure::Probing::may_move,
                      split.unstepped());
  refuse_inputs_from_played(structure, split);
  structure.start(options.allow_extrapolation);
  const auto solver = StructureSide::of(structure, split);
  const PlayedSide played(structure, split);
  const Columns columns(structure, Stage::dynamics);
  columns.choose(experiment.output.columns);
  write_resolved_inputs(folder.path(), structure);
  folder.keep(columns.names().size());
  log_start(experiment, summary.run_id);

  const std::filesystem::path solution = folder.path() / "solution.bin";
  const auto iterate = [&] {
    Guess guess{std::vector(played.dofs(), Vector(experiment.analysis.steps + 1))};
    while (!progress.converged) {
      if (progress.solver_runs == iteration.most_runs.value_or(experiment.iteration.most_runs))
        throw Error(ErrorKind::numerical, "The iteration has not converged.");
      solver->solve(guess, solution);
      ++progress.solver_runs;
      const Pass pass = played.play(solution, /*provisional=*/true).pass;
      progress.residuals.push_back(played.residual(pass));
      spdlog::info("Pass {}: residual {:.3g}", progress.solver_runs, progress.residuals.back());
      progress.converged = progress.residuals.back() <= progress.tolerance;
      for (std::size_t i = 0; i < pass.size(); ++i) guess.forces[i] = pass[i].answered;
    }
    const PlayedSide::Outcome last = played.play(solution, /*provisional=*/false);
    Replay replay(solution, structure, last.answers);
    Recorders recorders(folder.path(), replay.structure(), summary.run_id);
    replay.run(recorders.observers());
    for (Observer* observer : recorders.observers()) observer->finish();
    recorders.fill(summary);
    summary.remarks = structure.stop();
  };
  attempt(summary, iterate, [&] { return fmt::format("pass {}", progress.solver_runs); });
  conclude(summary, folder);
  return summary;
}

}  // namespace seam
