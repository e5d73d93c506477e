#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "substructure_server/memory_budget.hpp"
#include "substructure_server/server.hpp"
#include "transport/call.hpp"
#include "transport/messages.hpp"
#include "transport/refusal_log.hpp"

namespace seam {

/// What other threads know of a run, and may do to it.
struct RunSeat {
  using Clock = std::chrono::steady_clock;

  tls::Names owner;  ///< The names in its coordinator's certificate; none on a plain link.
  std::string id;
  std::uint64_t process = 0;
  std::uint64_t serial = 0;

  // Set by the run's own thread.
  std::atomic<bool> is_parked = false;  ///< It has no call, and is kept.
  std::atomic<bool> holds_hardware = false;
  /// When it began its command, or last gave a sign of life. The end of time between commands.
  std::atomic<Clock::time_point> last_sign = Clock::time_point::max();

  // Set by the registry.
  std::atomic<bool> is_evicted = false;
  std::atomic<bool> has_new_call = false;
  CallPtr new_call;  ///< Under the registry's lock.
};

/// The runs of one node. A coordinator can find, displace or evict only runs that are its own. Safe
/// to share between threads.
class RunRegistry {
 public:
  /// Leaves the registry when it is destroyed.
  using Seat = std::unique_ptr<RunSeat, std::function<void(RunSeat*)>>;
  using Filter = std::function<bool(const RunSeat&)>;

  explicit RunRegistry(const ServerLimits& limits)
      : limits_(limits), memory_(limits.memory_bytes) {}

  const ServerLimits& limits() const { return limits_; }
  MemoryBudget& memory() { return memory_; }
  RefusalLog& refusals() { return refusals_; }

  /// Throws LimitReached if the node, or this coordinator, has all the runs that it may.
  Seat seat(const tls::Names& owner, const v1::Open& open);

  /// Answers `rejoin` and leaves `call` to the run's thread. False if there is no such run.
  bool hand_over(const tls::Names& owner, const v1::Rejoin& rejoin, CallPtr& call);
  /// For a run's thread: the call that was handed over, if any.
  CallPtr take_call(RunSeat& seat);

  bool has(const tls::Names& owner, const Filter& filter) const;
  /// Tells the oldest run that passes `filter`, and has not been told, to end. False if none does.
  bool evict(const tls::Names& owner, const Filter& filter);
  /// Waits for `wait_slice` at most, until none of the owner's evicted runs is left.
  bool await_evicted(const tls::Names& owner);
  /// For a parked run's thread: waits for `wait_slice` at most, until it has a call or is evicted.
  void await_news(const RunSeat& seat);
  /// Waits for `time` at most, until a run has ended since the last call. Returns whether one has.
  bool await_departure(std::chrono::milliseconds time);

 private:
  RunSeat* find(const tls::Names& owner, const Filter& filter) const;

  ServerLimits limits_;
  MemoryBudget memory_;
  RefusalLog refusals_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<RunSeat*> seats_;  ///< The oldest first.
  bool has_departure_ = false;
};

}  // namespace seam
