#pragma once

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace seam {

/// The longest that one wait lasts, and so how soon an interrupt or a deadline is noticed.
inline constexpr std::chrono::milliseconds wait_slice{50};

/// After this long without a connection, whoever dials again gives that attempt up for a new one.
inline constexpr double attempt_seconds = 5.0;

/// Adds up the time spent waiting, but not that for which this process was itself suspended.
class Stopwatch {
 public:
  /// Call it at least once every few `wait_slice`s.
  double seconds() {
    const Clock::time_point now = Clock::now();
    total_ += std::min<Clock::duration>(now - std::exchange(last_, now), 4 * wait_slice);
    return std::chrono::duration<double>(total_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
  Clock::duration total_{};
};

/// Spaces attempts to dial: the first at once, and then ever further apart.
class Backoff {
 public:
  static constexpr std::chrono::seconds longest{1};

  /// Sleeps briefly, for a caller that has other things to look at.
  static void doze() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

  bool is_due() const { return Clock::now() >= due_; }
  void note_failure() {
    due_ = Clock::now() + pause_;
    pause_ = std::min<Clock::duration>(2 * pause_, longest);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point due_;
  Clock::duration pause_ = std::chrono::milliseconds(10);
};

}  // namespace seam
