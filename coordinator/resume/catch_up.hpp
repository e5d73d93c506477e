#pragma once

#include <filesystem>
#include <functional>

#include "coordinator/observer.hpp"
#include "coordinator/request.hpp"
#include "coordinator/resume/rejoined.hpp"
#include "coordinator/structure.hpp"

namespace seam {

/// Brings a run that was cut off back to where its journal ends.
///
/// Nothing of the coordinator's state is stored. It takes every step again from the first, and
/// since the journal gives it the answers that it had then, it comes to the same bits, as does
/// every observer. Models are taken through the same steps and checked. Hardware hears none of it.
///
/// Call `enlist`, `prepare` and `begin` in that order, then step with this as the last observer.
/// Each throws Error if the run cannot go on, before any hardware has moved.
class CatchUp final : public Observer {
 public:
  /// Reads the whole journal. `experiment` must outlive this.
  CatchUp(std::filesystem::path run_folder, const Experiment& experiment, const Request& request);

  /// Nothing if the run was cut off before its journal had begun, and so starts afresh.
  const std::optional<JournalSurvey>& journal() const { return survey_; }

  /// Takes the experiment's substructures, and returns those for the Structure.
  std::vector<std::unique_ptr<Substructure>> enlist(
      std::vector<std::unique_ptr<Substructure>> nodes);
  /// Before `structure` starts: tells it how far its hardware has come.
  void prepare(Structure& structure);
  /// Before the first step. `on_arrival` is called once the journal's last step has been observed.
  void begin(std::function<void()> on_arrival);
  void observe(const Step& step) override;

  bool has_arrived() const { return has_arrived_; }
  /// Says so if a node's answers passed, but not to the last bit.
  std::vector<std::string> warnings() const;

 private:
  bool is_specimen(const Description& node) const { return node.is_hardware && !is_rehearsal_; }
  bool iterates(const JournalStep& row) const;
  void check_fit(const std::string& name, const Description& now, const Description& then,
                 bool is_model) const;
  void replay_models();
  void turn_to_next_row();

  std::filesystem::path folder_;
  const Experiment& experiment_;
  bool is_rehearsal_;
  std::vector<bool> is_vouched_for_;
  std::optional<JournalSurvey> survey_;
  std::vector<Rejoined*> nodes_;  // The structure owns them.
  bool can_revert_ = false;
  bool iterates_on_demand_ = false;

  std::optional<JournalReader> reader_;
  std::span<const JournalStep> rows_;  // What is left of a batch, from the step under way.
  std::size_t replayed_ = 0;           // How many of those the models have behind them.
  std::function<void()> on_arrival_;
  bool has_arrived_ = false;
};

}  // namespace seam
