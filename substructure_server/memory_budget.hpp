#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "core/error.hpp"

namespace seam {

/// A limit of the node's that a run would pass, as whole sentences. It ends the run's call.
struct LimitReached : Error {
  enum Cause { other_runs, own_size };

  template <typename... Values>
  LimitReached(Cause why, fmt::format_string<Values...> message, Values&&... values)
      : Error(ErrorKind::connection, message, std::forward<Values>(values)...), cause(why) {}

  Cause cause;
};

/// The memory that a node's runs may hold, in bytes.
struct MemoryBudget {
  /// By default a run may have a quarter of the machine's or the container's memory. All together
  /// may have half, or as much as one.
  explicit MemoryBudget(std::size_t most_for_one = 0);

  std::size_t for_one;
  std::size_t for_all;
  std::atomic<std::size_t> taken = 0;
};

/// One run's share of a MemoryBudget.
class MemoryLease {
 public:
  /// `make_room` frees some of the budget, or returns false.
  explicit MemoryLease(
      MemoryBudget& budget, std::function<bool()> make_room = [] { return false; })
      : budget_(budget), make_room_(std::move(make_room)) {}
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;
  ~MemoryLease() { give_back(held_); }

  /// Throws LimitReached.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes);

 private:
  MemoryBudget& budget_;
  std::function<bool()> make_room_;
  std::size_t held_ = 0;
};

/// Learns from the first few of `count` alike actions what memory they all will need, and takes it
/// from a lease before the others are done. It sees the heap, and processes that the thread starts.
class MemoryForecast {
 public:
  MemoryForecast(MemoryLease& lease, std::size_t count) : lease_(lease), count_(count) {}

  /// Throws LimitReached, and what `action` throws.
  void run(const std::function<void()>& action);

 private:
  MemoryLease& lease_;
  std::size_t count_;
  std::vector<std::size_t> samples_;
};

}  // namespace seam
