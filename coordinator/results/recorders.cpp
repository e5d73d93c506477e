#include "coordinator/results/recorders.hpp"

namespace seam {

Recorders::Recorders(const std::filesystem::path& folder, const Structure& structure,
                     const std::string& run_id, const RecordingPlan& recording)
    : journal_(folder, structure, run_id, recording),
      energy_(structure.equation(), structure.assembly()),
      tracking_(structure, energy_) {
  const Experiment& experiment = structure.experiment();
  const bool is_dynamic = experiment.analysis.is_dynamic();
  const std::filesystem::path& tables = recording.tables.empty() ? folder : recording.tables;
  main_table_.emplace(tables, structure, is_dynamic ? Stage::dynamics : Stage::statics,
                      experiment.output);
  if (is_dynamic) energy_table_.emplace(tables, structure.assembly(), energy_);
  if (is_dynamic && !experiment.stages.empty()) {
    static_table_.emplace(tables, structure, Stage::statics, OutputChoice{});
  }
}

std::vector<Observer*> Recorders::observers() {
  std::vector<Observer*> all = {&journal_, &*main_table_, &energy_};
  if (static_table_) all.push_back(&*static_table_);
  if (energy_table_) all.push_back(&*energy_table_);
  all.push_back(&clock_);
  all.push_back(&tracking_);
  return all;
}

void Recorders::fill(Summary& summary) {
  summary.steps = clock_.dynamic_steps();
  summary.static_steps = clock_.static_steps();
  summary.step_times = clock_.times();
  summary.peaks = std::move(*main_table_).peaks();
  summary.energy = energy_.energies();
  tracking_.add_figures(summary.remarks);
}

}  // namespace seam
