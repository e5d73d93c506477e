#include "core/real_time.hpp"

#include <mutex>

#include <sched.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/error.hpp"

namespace seam {
namespace {

/// Below the kernel's interrupt threads, which deliver the packets that a step waits for.
constexpr int priority = 40;

bool schedule(int thread, int policy, int level) {
  const sched_param parameters{level};
  return sched_setscheduler(thread, policy, &parameters) == 0;
}

}  // namespace

void sleep_until(Instant deadline) {
  const std::int64_t nanoseconds = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  const timespec when{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, nullptr) == EINTR) continue;
}

void MissedDeadlines::count(bool is_missed) {
  constexpr double allowance = 20.0;
  ++ticks_;
  if (!is_missed || ++missed_ <= allowance + most_share_ * ticks_) return;
  throw Error(ErrorKind::safety, "{} of {} deadlines were missed, over the max_missed of {:g}%.",
              missed_, ticks_, 100.0 * most_share_);
}

RealTimePriority::RealTimePriority()
    : thread_(gettid()),
      was_granted_(schedule(thread_, SCHED_FIFO | SCHED_RESET_ON_FORK, priority)) {
  // An ordinary thread's sleeps are otherwise up to 50 us too long.
  prctl(PR_SET_TIMERSLACK, 1);
  static std::once_flag once;
  std::call_once(once, [&] {
    const bool is_locked = mlockall(MCL_CURRENT | MCL_ONFAULT) == 0;
    if (was_granted_ && is_locked) return;
    spdlog::warn("Running without {}, so more deadlines may be missed. Raise `ulimit {}`.",
                 was_granted_ ? "locked memory" : "real-time priority", was_granted_ ? "-l" : "-r");
  });
}

RealTimePriority::~RealTimePriority() {
  if (was_granted_) schedule(thread_, SCHED_OTHER | SCHED_RESET_ON_FORK, 0);
}

}  // namespace seam
