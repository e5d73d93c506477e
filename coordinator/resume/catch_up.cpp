#include "coordinator/resume/catch_up.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "coordinator/stages.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_real_time(const fs::path& folder) {
  throw Error(ErrorKind::input,
              "{} is a real-time test, which cannot be resumed: its specimen has come to rest, and "
              "cannot jump back to speed. Start a new run.",
              folder.string());
}

bool has_same_shape(const Description& now, const Description& then) {
  return dofs_of(now.points) == dofs_of(then.points) &&
         names_of(now.inputs) == names_of(then.inputs) &&
         names_of(now.outputs) == names_of(then.outputs) &&
         now.needs_ground_motion == then.needs_ground_motion &&
         now.measures_motion == then.measures_motion && now.can_revert == then.can_revert &&
         now.is_hardware == then.is_hardware && now.is_real_time == then.is_real_time;
}

std::vector<bool> flag_models(const Experiment& experiment,
                              const std::vector<std::string>& models) {
  const std::vector<std::string> names = names_of(experiment.substructures);
  std::vector<bool> is_model(names.size());
  for (const std::string& name : models) {
    const std::optional<std::size_t> index = find_name(names, name);
    if (!index) {
      throw Error(ErrorKind::input, "--replay: the run has no substructure '{}'. {}", name,
                  suggest_name(names, name));
    }
    is_model[*index] = true;
  }
  return is_model;
}

}  // namespace

CatchUp::CatchUp(fs::path run_folder, const Experiment& experiment, const Request& request)
    : folder_(std::move(run_folder)),
      experiment_(experiment),
      is_rehearsal_(request.rehearse),
      is_vouched_for_(flag_models(experiment, request.models)),
      survey_(survey_journal(folder_)) {
  if (experiment.analysis.real_time && !is_rehearsal_) refuse_real_time(folder_);
  if (!survey_) return;
  const JournalHeader& header = survey_->header;
  if (header.run_id != request.run_id || header.step != experiment.analysis.step ||
      names_of(header.substructures) != names_of(experiment.substructures) ||
      survey_->last_stage > std::ssize(experiment.stages)) {
    throw Error(ErrorKind::input, "The journal in {} is another run's, {}. Put back its own.",
                folder_.string(), header.run_id);
  }
  for (const JournalHeader::Entry& entry : header.substructures) {
    if (entry.description.is_real_time && !is_rehearsal_) refuse_real_time(folder_);
  }
}

void CatchUp::check_fit(const std::string& name, const Description& now, const Description& then,
                        bool is_model) const {
  if (!has_same_shape(now, then)) {
    throw Error(ErrorKind::input,
                "Substructure '{}' is not the one that the run had: that was of kind '{}', this is "
                "of kind '{}', and their DOFs, signals or abilities differ. Serve the node as it "
                "was, or give its new address with --node.",
                name, then.kind, now.kind);
  }
  refuse_hidden_specimen(name, now, is_model);
}

std::vector<std::unique_ptr<Substructure>> CatchUp::enlist(
    std::vector<std::unique_ptr<Substructure>> nodes) {
  for (std::size_t i = 0; survey_ && i < nodes.size(); ++i) {
    check_fit(experiment_.substructures[i].name, nodes[i]->describe(),
              survey_->header.substructures[i].description, is_vouched_for_[i]);
    auto rejoined =
        std::make_unique<Rejoined>(std::move(nodes[i]), experiment_, i, survey_->magnitudes[i]);
    nodes_.push_back(rejoined.get());
    nodes[i] = std::move(rejoined);
  }
  return nodes;
}

void CatchUp::prepare(Structure& structure) {
  Assembly& assembly = structure.assembly();
  can_revert_ = assembly.describe().can_revert;
  iterates_on_demand_ = iterates_on_demand(experiment_.analysis, assembly.describe());
  for (std::size_t i = 0; i < assembly.members().size(); ++i) {
    Part& part = assembly.part(i);
    if (!is_specimen(part.substructure->describe())) continue;
    if (part.substructure->describe().is_real_time) refuse_real_time(folder_);
    part.resumed_after = 0;
    if (survey_) {
      const JournalHeader::Entry& then = survey_->header.substructures[i];
      part.resumed_after = then.probing_moves + survey_->end.rows;
      part.probed = then.probed_stiffness;
    } else if (fs::exists(folder_ / "response.csv") || fs::exists(folder_ / "static.csv")) {
      throw Error(ErrorKind::input,
                  "{} has results, but has lost its journal, so it is not known how far specimen "
                  "'{}' has come. Restore {} from a copy.",
                  folder_.string(), part.name, journal_file_name);
    }
  }
}

void CatchUp::begin(std::function<void()> on_arrival) {
  on_arrival_ = std::move(on_arrival);
  if (survey_) {
    spdlog::info("Replaying the journal's {} steps.", survey_->end.rows);
    reader_.emplace(folder_);
  }
  turn_to_next_row();
}

bool CatchUp::iterates(const JournalStep& row) const {
  if (row.stage != 0) return can_revert_;
  if (!iterates_on_demand_) return experiment_.analysis.scheme.iterates;
  // An iteration ends on its last trial. Another step that happens to is only replayed more slowly.
  return std::ranges::all_of(row.exchanges, [](const Exchange& exchange) {
    return exchange.committed.displacement == exchange.command.motion.displacement;
  });
}

void CatchUp::replay_models() {
  replayed_ = std::ranges::find_if(rows_, [&](const JournalStep& row) { return iterates(row); }) -
              rows_.begin();
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (is_specimen(nodes_[i]->describe())) continue;
    on_behalf_of(experiment_.substructures[i].name,
                 [&] { nodes_[i]->replay(rows_.first(replayed_)); });
  }
}

void CatchUp::turn_to_next_row() {
  if (rows_.empty() && reader_) rows_ = reader_->next_batch();
  if (rows_.empty()) {
    for (Rejoined* node : nodes_) node->leave_journal();
    on_arrival_();
    has_arrived_ = true;
  } else if (iterates(rows_.front())) {
    for (Rejoined* node : nodes_) node->check_against(rows_.front());
  } else {
    if (replayed_ == 0) replay_models();
    --replayed_;
    for (Rejoined* node : nodes_) node->answer_from(rows_.front());
  }
}

void CatchUp::observe(const Step& step) {
  if (has_arrived_) return;
  const JournalStep& row = rows_.front();
  if (row.stage != step.stage || row.step != step.number) {
    throw Error(ErrorKind::input,
                "The run has come to {}, where its journal has step {}. Serve each node as it was, "
                "with the same release of Seam, or start a new run.",
                position_of(experiment_, step.stage, step.number), row.step);
  }
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Assembly::Member& member = step.assembly.members()[i];
    on_behalf_of(member.part.name, [&] { nodes_[i]->check_command(member.command, row); });
  }
  rows_ = rows_.subspan(1);
  turn_to_next_row();
}

std::vector<std::string> CatchUp::warnings() const {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i]->greatest_difference() == 0.0) continue;
    warnings.push_back(fmt::format(
        "On replay, substructure '{}' differed from the journal by {:.2g} of its largest value. "
        "That passed as rounding, but the results are not an undisturbed run's to the last digit.",
        experiment_.substructures[i].name, nodes_[i]->greatest_difference()));
  }
  return warnings;
}

}  // namespace seam
