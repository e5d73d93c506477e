#pragma once

#include <array>
#include <chrono>
#include <string>

#include <google/protobuf/message_lite.h>
#include <grpcpp/completion_queue.h>

namespace seam {

/// Call before any other use of gRPC. Sends its log to ours, at the debug level.
void prepare_grpc();

/// Channel arguments to set to 0: each feature costs time at every message.
inline constexpr std::array unused_grpc_features = {
    GRPC_ARG_ENABLE_RETRIES, GRPC_ARG_ENABLE_DEADLINE_CHECKS, GRPC_ARG_ENABLE_CHANNELZ,
    GRPC_ARG_ENABLE_CENSUS, GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION};

/// The longest that one wait lasts, and so how soon an interrupt or a deadline is noticed.
inline constexpr std::chrono::milliseconds wait_slice{50};

/// An operation on a gRPC call, and its tag in the completion queue.
struct Operation final : grpc::internal::CompletionQueueTag {
  bool pending = false;
  bool failed = false;

  void* begin() {
    pending = true;
    return this;
  }
  bool FinalizeResult(void** /*tag*/, bool* /*ok*/) override { return true; }
};

/// The messages of a bidirectional gRPC call, at either end. One thread at a time drives it, and
/// only `wait` waits. Its owner starts and finishes the call, on `queue`.
///
/// It goes through gRPC's C interface, where a send and the receive after it can be one operation.
/// That saves a pass through the library at each end of a round trip.
class Stream {
 public:
  using Message = google::protobuf::MessageLite;

  /// The call must have been finished or cancelled, and the owner's operations must still exist.
  ~Stream();

  grpc::CompletionQueue& queue() { return queue_; }
  void attach(grpc_call* call) { call_ = call; }

  /// Waits for an operation to end, or for `wait_slice`. Spins first while that pays. gRPC has no
  /// thread of its own on the sockets: they are served by whoever waits here.
  void wait();
  /// Takes note of the operations that have ended, without waiting.
  void catch_up();

  bool is_sending() const { return sending_.pending; }
  bool can_send() const { return !sending_.pending && !sending_.failed; }
  /// Only if `can_send`. The message may be changed at once. Throws Error if it is too large.
  void send(const Message& message);
  /// The same, and then `listen`. It may count as sending until a message has arrived.
  void send_and_listen(const Message& message);

  /// Asks for the next message, unless that has been done.
  void listen();
  bool is_listening() const { return receiver_ != nullptr && receiver_->pending; }
  /// The peer will send no more.
  bool has_ended() const { return receiver_ != nullptr && !receiver_->pending && !incoming_; }
  /// Whether a message has arrived and was read into `message`. Throws ProtocolBreach.
  bool take(Message& message);

 private:
  void start(const Message* outgoing, bool receives, Operation& operation);

  grpc::CompletionQueue queue_;
  grpc_call* call_ = nullptr;
  Operation sending_;
  Operation receiving_;
  const Operation* receiver_ = nullptr;  ///< The one that brings the next message.
  grpc_byte_buffer* outgoing_ = nullptr;
  grpc_byte_buffer* incoming_ = nullptr;
  std::string bytes_;
};

}  // namespace seam
