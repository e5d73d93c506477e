#include "coordinator/pace.hpp"

#include <spdlog/spdlog.h>

#include "core/error.hpp"

namespace seam {

StepPace::StepPace(const Structure& structure, RunControls* controls, bool is_rehearsal)
    : analysis_(structure.experiment().analysis),
      controls_(controls),
      missed_(analysis_.most_missed) {
  const bool has_rig = structure.assembly().describe().is_real_time;
  is_real_time_ = has_rig || analysis_.real_time;
  keeps_clock_ = analysis_.real_time && !has_rig && !is_rehearsal;
  wants_priority_ = analysis_.real_time;
  for (const Assembly::Member& member : structure.assembly().members()) {
    const Description& node = member.part.substructure->describe();
    wants_priority_ |= node.is_real_time && !node.is_simulated;
    if (!is_real_time_ || !node.is_hardware || node.is_real_time) continue;
    throw Error(
        ErrorKind::input,
        "The test runs in real time, but the rig of substructure '{}' moves slowly. Set its "
        "[motion] mode to real-time, or run all slowly.",
        member.part.name);
  }
  wants_priority_ &= !is_rehearsal;
}

void StepPace::await(const Command& next, const std::function<std::string()>& position) {
  if (!is_real_time_ || next.time <= analysis_.step) {
    if (controls_ != nullptr && controls_->is_paused()) {
      spdlog::info("Paused before {}. Type step, resume or stop.", position());
      controls_->wait_while_paused();
    }
    if (!is_real_time_ || next.time_step == 0.0) return;
    if (controls_ != nullptr) controls_->forbid_pausing();
    if (wants_priority_) priority_.emplace();
  }
  if (keeps_clock_) keep_time(next.time - next.time_step);
}

void StepPace::keep_time(double time) {
  if (!start_) start_ = now();
  sleep_until(after(*start_, time));
  missed_.count(now() > after(*start_, time + analysis_.step));
}

void StepPace::finish(Remarks& remarks) {
  priority_.reset();
  if (keeps_clock_) remarks.figures.emplace_back("missed_deadlines", missed_.missed());
}

}  // namespace seam
