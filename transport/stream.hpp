#pragma once

#include <memory>
#include <utility>

#include <grpcpp/completion_queue.h>

#include "transport/spin_budget.hpp"

namespace seam {

/// Call before any other use of gRPC. Sends its log to ours, at the debug level.
void prepare_grpc();

/// An operation on a gRPC call, and its tag in the completion queue.
struct Operation {
  bool pending = false;
  bool failed = false;

  void* begin() {
    pending = true;
    return this;
  }
};

/// The longest that one wait lasts, and so how soon an interrupt or a deadline is noticed.
inline constexpr std::chrono::milliseconds wait_slice{50};

/// Waits for the next Operation in `queue` to end, or for `wait_slice`. Spins first while that
/// pays. gRPC has no thread of its own on the sockets: they are served by whoever waits here.
void wait_for_operation(grpc::CompletionQueue& queue);

/// Either end of a bidirectional gRPC call, driven by one thread at a time. Only `wait` waits.
template <typename Call, typename Incoming>
struct Stream {
  grpc::CompletionQueue queue;
  std::unique_ptr<Call> call;
  Operation sending;
  Operation receiving;
  Operation finishing;

  /// The call must have been finished or cancelled.
  ~Stream() {
    queue.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue.Next(&tag, &ok)) continue;
  }

  void wait() { wait_for_operation(queue); }

  bool can_send() const { return !sending.pending && !sending.failed; }
  /// Only if `can_send`. The message may be changed at once.
  template <typename Outgoing>
  void send(const Outgoing& message) {
    call->Write(message, sending.begin());
  }

  /// Asks for the next message, which will overwrite the last one taken.
  void listen() {
    if (std::exchange(listening_, true)) return;
    call->Read(&incoming_, receiving.begin());
  }
  /// The message listened for, once it is here.
  const Incoming* take() {
    if (!listening_ || receiving.pending || receiving.failed) return nullptr;
    listening_ = false;
    return &incoming_;
  }

 private:
  Incoming incoming_;
  bool listening_ = false;
};

}  // namespace seam
