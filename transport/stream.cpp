#include "transport/stream.hpp"

#include <mutex>

#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <sched.h>
#include <spdlog/spdlog.h>

namespace seam {
namespace {

template <typename Deadline>
bool end_next_operation(grpc::CompletionQueue& queue, const Deadline& deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  *static_cast<Operation*>(tag) = {.failed = !ok};
  return true;
}

bool poll(grpc::CompletionQueue& queue) {
  return end_next_operation(queue, gpr_inf_past(GPR_CLOCK_MONOTONIC));
}

bool spin(grpc::CompletionQueue& queue) {
  // One for all of a thread's links, since they share its core.
  thread_local SpinBudget budget;
  const Clock::time_point start = Clock::now();
  if (!budget.allows_spinning(start)) return false;
  if (poll(queue)) return true;
  while (true) {
    // The peer may be waiting for this very core.
    sched_yield();
    const bool found = poll(queue);
    const Clock::time_point now = Clock::now();
    if (found || now - start >= SpinBudget::longest_spin) {
      budget.record(start, now);
      return found;
    }
  }
}

}  // namespace

void prepare_grpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    gpr_set_log_function([](gpr_log_func_args* line) { spdlog::debug("gRPC: {}", line->message); });
    // Never undone, or gRPC would stop and start its threads whenever the last link closes.
    grpc_init();
  });
}

void wait_for_operation(grpc::CompletionQueue& queue) {
  if (spin(queue)) return;
  end_next_operation(queue, gpr_time_from_millis(wait_slice.count(), GPR_TIMESPAN));
}

}  // namespace seam
