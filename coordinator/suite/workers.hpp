#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/error.hpp"

namespace seam::suite {

/// What came of a task: its answer, or else why there is none.
struct Reply {
  std::string text;
  std::optional<ErrorKind> failure;
};

struct Crew {
  std::size_t size = 1;
  std::optional<double> timeout;  ///< The seconds that one task may take.
  std::filesystem::path log;      ///< Takes what the workers print. Empty: standard error.
};

/// Calls `work` for each task, in processes forked from this one, and hands each reply to `take` in
/// this one. A worker that crashes or runs out of time fails its own task and is replaced. Returns
/// within about a second of an interrupt, with no reply for the tasks under way. No worker outlives
/// this process, even after kill -9.
///
/// A task that throws NodeIsFull waits for its turn, which takes nothing from its time.
///
/// The caller must have no other thread, and must never have used gRPC, which cannot be forked.
void work_through(std::span<const std::size_t> tasks, const Crew& crew,
                  const std::function<std::string(std::size_t task)>& work,
                  const std::function<void(std::size_t task, const Reply& reply)>& take);

}  // namespace seam::suite
