#include "transport/stream.hpp"

#include <mutex>

#include <absl/synchronization/mutex.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <spdlog/spdlog.h>

#include "transport/messages.hpp"
#include "transport/spin_budget.hpp"

namespace seam {
namespace {

template <typename Deadline>
bool end_next_operation(grpc::CompletionQueue& queue, const Deadline& deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  auto& operation = *static_cast<Operation*>(tag);
  operation.pending = false;
  operation.failed = !ok;
  return true;
}

bool poll(grpc::CompletionQueue& queue) {
  return end_next_operation(queue, gpr_inf_past(GPR_CLOCK_MONOTONIC));
}

/// Two bytes on the wire make a whole Trial in memory, so a long message is counted before it is
/// parsed. Each substructure has at most two entries in it.
bool has_too_many_fields(const std::string& bytes) {
  constexpr std::size_t most_fields = 2 * max_substructures_per_node + 64;
  if (bytes.size() <= 2 * most_fields) return false;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  for (std::size_t fields = 0; fields <= most_fields; ++fields) {
    const std::uint32_t tag = input.ReadTag();
    if (tag == 0 || !google::protobuf::internal::WireFormatLite::SkipField(&input, tag))
      return false;
  }
  return true;
}

grpc_byte_buffer* buffer_of(const Packet& packet) {
  grpc_slice slice = packet.bytes().c_slice();
  grpc_byte_buffer* buffer = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  return buffer;
}

}  // namespace

Packet::Packet(const google::protobuf::MessageLite& message) {
  const std::size_t size = message.ByteSizeLong();
  if (size > max_message_bytes) {
    throw Error(ErrorKind::system, "A message takes {} MiB; the limit is {} MiB.", size >> 20,
                max_message_bytes >> 20);
  }
  grpc_slice slice = grpc_slice_malloc(size);
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(slice));
  bytes_ = grpc::Slice(slice, grpc::Slice::STEAL_REF);
}

void prepare_grpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    gpr_set_log_function([](gpr_log_func_args* line) { spdlog::debug("gRPC: {}", line->message); });
    // Debian builds Abseil with this debugging aid on, and gRPC takes its locks at every message.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // Never undone, or gRPC would stop and start its threads whenever the last link closes.
    grpc_init();
  });
}

Stream::~Stream() {
  queue_.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) continue;
  grpc_byte_buffer_destroy(outgoing_);
  grpc_byte_buffer_destroy(incoming_);
}

void Stream::wait() {
  // One for all of a thread's links, since they share its core.
  thread_local SpinBudget budget;
  if (budget.spin([&] { return poll(queue_); })) return;
  end_next_operation(queue_, gpr_time_from_millis(wait_slice.count(), GPR_TIMESPAN));
}

void Stream::catch_up() {
  while (poll(queue_)) continue;
}

void Stream::send(const Packet& packet) { start(&packet, false, sending_); }

void Stream::send_and_listen(const Packet& packet) {
  start(&packet, receiver_ == nullptr, sending_);
}

void Stream::listen() {
  if (receiver_ == nullptr) start(nullptr, true, receiving_);
}

void Stream::start(const Packet* outgoing, bool receives, Operation& operation) {
  grpc_op steps[2] = {};
  std::size_t count = 0;
  if (outgoing != nullptr) {
    grpc_byte_buffer_destroy(std::exchange(outgoing_, buffer_of(*outgoing)));
    steps[count].op = GRPC_OP_SEND_MESSAGE;
    steps[count++].data.send_message.send_message = outgoing_;
  }
  if (receives) {
    receiver_ = &operation;
    steps[count].op = GRPC_OP_RECV_MESSAGE;
    steps[count++].data.recv_message.recv_message = &incoming_;
  }
  if (grpc_call_start_batch(call_, steps, count, operation.begin(), nullptr) != GRPC_CALL_OK) {
    operation.pending = false;
    operation.failed = true;
  }
}

bool Stream::take(Message& message) {
  if (!has_message()) return false;
  bytes_.clear();
  grpc_byte_buffer_reader reader;
  grpc_byte_buffer_reader_init(&reader, incoming_);
  for (grpc_slice* slice = nullptr; grpc_byte_buffer_reader_peek(&reader, &slice) != 0;) {
    bytes_.append(reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(*slice)),
                  GRPC_SLICE_LENGTH(*slice));
  }
  grpc_byte_buffer_reader_destroy(&reader);
  skip();
  if (has_too_many_fields(bytes_) || !message.ParseFromString(bytes_)) {
    throw ProtocolBreach("it sent what is not a {}", message.GetTypeName());
  }
  return true;
}

void Stream::skip() {
  if (!has_message()) return;
  receiver_ = nullptr;
  grpc_byte_buffer_destroy(std::exchange(incoming_, nullptr));
}

}  // namespace seam
