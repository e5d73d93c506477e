#include "coordinator/run.hpp"

#include <spdlog/spdlog.h>

#include "coordinator/results/energy_balance.hpp"
#include "coordinator/results/journal_writer.hpp"
#include "coordinator/results/resolved_inputs.hpp"
#include "coordinator/results/response_table.hpp"
#include "coordinator/results/run_folder.hpp"
#include "coordinator/results/step_clock.hpp"
#include "coordinator/stages.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

constexpr double most_energy_error = 0.05;

/// Everything that watches a run.
class Recorders {
 public:
  Recorders(const std::filesystem::path& folder, const Structure& structure,
            const std::string& run_id)
      : journal_(folder, structure, run_id), energy_(structure.equation(), structure.assembly()) {
    const Experiment& experiment = structure.experiment();
    const bool is_dynamic = experiment.analysis.is_dynamic();
    main_table_.emplace(folder, structure, is_dynamic ? Stage::dynamics : Stage::statics,
                        experiment.output);
    if (is_dynamic && !experiment.stages.empty()) {
      static_table_.emplace(folder, structure, Stage::statics, OutputChoice{});
    }
  }

  std::vector<Observer*> observers() {
    std::vector<Observer*> all = {&journal_, &*main_table_, &energy_, &clock_};
    if (static_table_) all.insert(all.begin(), &*static_table_);
    return all;
  }

  void fill(Summary& summary) const {
    summary.steps = clock_.dynamic_steps();
    summary.static_steps = clock_.static_steps();
    summary.step_times = clock_.times();
    summary.peaks = main_table_->peaks();
    summary.energy = energy_.energies();
  }

 private:
  JournalWriter journal_;
  std::optional<ResponseTable> main_table_;
  std::optional<ResponseTable> static_table_;
  EnergyBalance energy_;
  StepClock clock_;
};

/// Whatever fails, the run must still end in order. The first failure is the reason.
template <typename Action, typename Place>
void attempt(Summary& summary, Action action, Place place) {
  try {
    action();
  } catch (const std::exception& error) {
    if (!summary.reason.empty()) return spdlog::debug("Then also: {}", error.what());
    const auto* known = dynamic_cast<const Error*>(&error);
    const bool was_asked = known != nullptr && known->kind() == ErrorKind::interrupted;
    summary.status = was_asked ? Status::stopped : Status::failed;
    summary.reason = fmt::format("At {}: {}", place(), error.what());
  }
}

void log_start(const Experiment& experiment, const std::string& run_id) {
  spdlog::debug("Run {} of {}.", run_id, experiment.file.string());
  for (const GroundMotion& motion : experiment.ground_motions) {
    spdlog::info("Ground motion in {}: {}, PGA {:.4g} m/s2.", name_of(motion.direction),
                 motion.record.title, motion.record.peak());
  }
}

void warn_of_energy_error(Summary& summary) {
  if (summary.status != Status::completed || summary.energy.relative_error <= most_energy_error)
    return;
  summary.remarks.warnings.push_back(
      fmt::format("The integrator itself gained or lost {:.3g}% of the energy. Try a smaller step.",
                  100.0 * summary.energy.relative_error));
}

}  // namespace

Summary run_experiment(const Experiment& experiment, const RunOptions& options) {
  RunFolder folder(options.out, experiment);
  Summary summary{.title = experiment.title,
                  .run_id = new_run_id(),
                  .folder = folder.path(),
                  .integrator = experiment.analysis.integrator,
                  .step = experiment.analysis.step};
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

  if (summary.reason.empty()) summary.status = Status::completed;
  recorders.fill(summary);
  warn_of_energy_error(summary);
  if (summary.status == Status::completed) {
    spdlog::debug("Completed after {} steps.", summary.steps);
  } else {
    spdlog::error("{}", summary.reason);
  }
  folder.write_summary(summary);
  return summary;
}

}  // namespace seam
