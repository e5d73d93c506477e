#pragma once

#include <optional>
#include <vector>

#include "coordinator/results/energy_balance.hpp"
#include "coordinator/results/energy_table.hpp"
#include "coordinator/results/journal_writer.hpp"
#include "coordinator/results/response_table.hpp"
#include "coordinator/results/step_clock.hpp"
#include "coordinator/results/tracking.hpp"

namespace seam {

/// Everything that watches a run.
class Recorders {
 public:
  /// `structure` must outlive this.
  Recorders(const std::filesystem::path& folder, const Structure& structure,
            const std::string& run_id, const RecordingPlan& recording = {});

  std::vector<Observer*> observers();
  const EnergyBalance& energy() const { return energy_; }
  const Tracking& tracking() const { return tracking_; }
  std::size_t columns() const { return main_table_->columns(); }
  void restart_clock() { clock_.restart(); }
  /// Call once, when the observers have finished.
  void fill(Summary& summary);

 private:
  JournalWriter journal_;
  std::optional<ResponseTable> main_table_;
  std::optional<ResponseTable> static_table_;
  EnergyBalance energy_;
  std::optional<EnergyTable> energy_table_;
  StepClock clock_;
  Tracking tracking_;
};

}  // namespace seam
