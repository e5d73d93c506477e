#include "core/run_controls.hpp"

#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace seam {

void RunControls::pause() {
  if (!may_pause_) {
    throw Error(ErrorKind::input,
                "A real-time test cannot pause and stay valid. Stop it, or let it run.");
  }
  is_paused_ = true;
}

void RunControls::resume() {
  const std::lock_guard lock(mutex_);
  is_paused_ = false;
  steps_granted_ = 0;
  changed_.notify_all();
}

void RunControls::single_step() {
  const std::lock_guard lock(mutex_);
  pause();
  ++steps_granted_;
  changed_.notify_all();
}

void RunControls::wait_while_paused() {
  std::unique_lock lock(mutex_);
  while (is_paused_ && steps_granted_ == 0) {
    if (interrupted() || is_abandoned_)
      throw Error(ErrorKind::interrupted, "The user stopped the run.");
    changed_.wait_for(lock, std::chrono::milliseconds(50));
  }
  if (steps_granted_ > 0) --steps_granted_;
}

}  // namespace seam
