#include "substructure_server/memory_budget.hpp"

#include <algorithm>
#include <fstream>

#include <malloc.h>
#include <unistd.h>

#include "core/cores.hpp"

namespace seam {
namespace {

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t machine_bytes() {
  const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * page_bytes());
  return static_cast<std::size_t>(std::min(physical, memory_quota().value_or(physical)));
}

std::size_t bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  std::size_t bytes = heap.uordblks + heap.hblkhd;
  std::ifstream children("/proc/thread-self/children");
  for (int child = 0; children >> child;) {
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", child)) >> mapped >> resident;
    bytes += resident * page_bytes();
  }
  return bytes;
}

}  // namespace

MemoryBudget::MemoryBudget(std::size_t most_for_one)
    : for_one(most_for_one > 0 ? most_for_one : machine_bytes() / 4),
      for_all(std::max(for_one, machine_bytes() / 2)) {}

void MemoryLease::take(std::size_t bytes) {
  if (held_ + bytes > budget_.for_one) {
    throw LimitReached(
        LimitReached::own_size,
        "It would need about {} MiB, and the node allows a run {} MiB. Put fewer substructures or "
        "a shorter history on it, or ask its owner to raise --max-memory.",
        ((held_ + bytes) >> 20) + 1, budget_.for_one >> 20);
  }
  while ((budget_.taken += bytes) > budget_.for_all) {
    budget_.taken -= bytes;
    if (make_room_()) continue;
    throw LimitReached(LimitReached::other_runs,
                       "Other runs hold most of the node's {} MiB. Try again when they have ended.",
                       budget_.for_all >> 20);
  }
  held_ += bytes;
}

void MemoryLease::give_back(std::size_t bytes) {
  held_ -= bytes;
  budget_.taken -= bytes;
}

void MemoryForecast::run(const std::function<void()>& action) {
  // The median of three is proof against one action that fills a cache, or meets another thread's.
  const std::size_t wanted = std::min<std::size_t>(count_, 3);
  if (samples_.size() == wanted) return action();
  const std::size_t before = bytes_in_use();
  action();
  samples_.push_back(std::max(bytes_in_use(), before) - before);
  if (samples_.size() < wanted) return;
  std::ranges::sort(samples_);
  lease_.take(samples_[(wanted - 1) / 2] * count_);
}

}  // namespace seam
