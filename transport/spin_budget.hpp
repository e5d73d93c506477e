#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace seam {

/// Decides whether a thread should poll for a message before it sleeps.
///
/// Polling saves the cost of being woken, which is most of a round trip on one machine. It wastes
/// the core when the peer is slow, and delays the peer when they compete for cores. So this keeps
/// an account: a spin that finds its message earns the wake-up that it saved, and one that does not
/// pays for all the time it took. In debt, the thread goes without spinning for so long that the
/// loss is a small share of that time.
class SpinBudget {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds longest_spin{150};

  /// Calls `poll` until it returns true, or for `longest_spin`; or, in debt, not at all. Returns
  /// whether it has returned true.
  template <typename Poll>
  bool spin(Poll poll) {
    const Clock::time_point start = Clock::now();
    if (!allows_spinning(start)) return false;
    if (poll()) return true;
    while (true) {
      // The peer may be waiting for this very core.
      std::this_thread::yield();
      const bool found = poll();
      const Clock::time_point now = Clock::now();
      if (found || now - start >= longest_spin) {
        record(start, now);
        return found;
      }
    }
  }

  bool allows_spinning(Clock::time_point now) const { return now >= resume_; }

  /// Books a spin, which takes longer than `longest_spin` if it failed or lost its core.
  void record(Clock::time_point start, Clock::time_point end) {
    const Clock::duration spent = end - start;
    if (spent < longest_spin) {
      credit_ = std::min<Clock::duration>(credit_ + wake_up, most_credit);
    } else if ((credit_ -= spent) < Clock::duration::zero()) {
      resume_ = end + std::min<Clock::duration>(rest_per_loss * spent, longest_rest);
      credit_ = Clock::duration::zero();
    }
  }

 private:
  static constexpr std::chrono::microseconds wake_up{10};
  static constexpr std::chrono::milliseconds most_credit{10};
  static constexpr int rest_per_loss = 200;
  static constexpr std::chrono::seconds longest_rest{1};

  Clock::duration credit_ = most_credit;
  Clock::time_point resume_;
};

}  // namespace seam
