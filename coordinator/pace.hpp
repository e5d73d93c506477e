#pragma once

#include <optional>

#include "coordinator/structure.hpp"
#include "core/real_time.hpp"
#include "core/run_controls.hpp"

namespace seam {

/// Says when a step may begin: when the user has not paused the run or, in a real-time test, when
/// it is due. A real-time rig keeps the clock itself, and the run then only follows its answers.
class StepPace {
 public:
  /// Throws Error (input) if a real-time test has a slow specimen. `controls` may be null.
  StepPace(const Structure& structure, RunControls* controls, bool is_rehearsal);

  /// Throws Error (safety) once too many deadlines are missed.
  void await(const Command& next, const std::function<std::string()>& position);
  void finish(Remarks& remarks);

 private:
  void keep_time(double time);

  const Analysis& analysis_;
  RunControls* controls_;
  bool is_real_time_ = false;
  bool keeps_clock_ = false;
  bool wants_priority_ = false;
  std::optional<RealTimePriority> priority_;
  std::optional<Instant> start_;
  MissedDeadlines missed_;
};

}  // namespace seam
