#include "coordinator/run.hpp"

#include "coordinator/outcome.hpp"
#include "coordinator/results/recorders.hpp"
#include "coordinator/results/resolved_inputs.hpp"
#include "coordinator/stages.hpp"

namespace seam {

Summary run_experiment(const Experiment& experiment, const RunOptions& options) {
  RunFolder folder(options.out, experiment);
  Summary summary = open_summary(experiment, folder, new_run_id());
  Structure structure(
      experiment,
      open_substructures(experiment, {summary.run_id, options.load_node, options.embedded}),
      Structure::Probing::may_move);
  structure.start(options.allow_extrapolation);
  Stages stages(structure);
  Recorders recorders(folder.path(), structure, summary.run_id);
  write_resolved_inputs(folder.path(), structure);
  recorders.fill(summary);
  folder.keep(summary.peaks.size());
  log_start(experiment, summary.run_id);

  const auto position = [&] { return stages.position(); };
  const std::vector<Observer*> observers = recorders.observers();
  attempt(
      summary, [&] { stages.run(observers); }, position);
  const auto the_end = [] { return "the end of the run"; };
  for (Observer* observer : observers)
    attempt(
        summary, [&] { observer->finish(); }, the_end);
  attempt(
      summary, [&] { summary.remarks = structure.stop(); }, the_end);

  recorders.fill(summary);
  conclude(summary, folder);
  return summary;
}

}  // namespace seam
