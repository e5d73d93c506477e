#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace seam {

/// Lets other threads pause a run between its steps.
class RunControls {
 public:
  /// Throws Error (input) if the run cannot pause.
  void pause();
  void resume();
  /// Pauses after one more step.
  void single_step();
  /// Nobody is left to resume the run, so a pause stops it.
  void abandon() { is_abandoned_ = true; }
  bool is_paused() const { return is_paused_; }

  // For the stepping thread.
  void forbid_pausing() { may_pause_ = false; }
  /// Call before each step. Throws Error (interrupted) if the user stops a paused run.
  void wait_while_paused();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> may_pause_ = true;
  std::atomic<bool> is_paused_ = false;
  std::atomic<bool> is_abandoned_ = false;
  int steps_granted_ = 0;
};

}  // namespace seam
