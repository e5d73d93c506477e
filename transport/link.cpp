#include "transport/link.hpp"

#include <csignal>
#include <cstring>

#include <grpcpp/create_channel.h>
#include <spdlog/spdlog.h>

#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "proto/seam/v1/node.grpc.pb.h"
#include "transport/stream.hpp"

namespace seam {
namespace {

/// An interrupt lets an answer this prompt arrive, so that the step which has moved is recorded.
constexpr double prompt_answer = 0.1;
/// The silence that `stop` bears once the user has asked to stop.
constexpr double interrupted_deadline = 0.5;

/// Names the addresses by number, so that gRPC neither looks them up again nor finds others.
std::string target_of(const std::vector<Address>& addresses) {
  if (!addresses.back().is_ipv6()) return "ipv4:" + addresses.front().text();
  std::string target;
  for (Address address : addresses) {
    if (!address.is_ipv6()) address.host.insert(0, "::ffff:");
    target += (target.empty() ? "ipv6:" : ",") + address.text();
  }
  return target;
}

std::shared_ptr<grpc::Channel> open_channel(const std::vector<Address>& addresses) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  for (const char* feature : unused_grpc_features) arguments.SetInt(feature, 0);
  // A connection of its own, which neither waits behind another run's data nor shares its fate.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetMaxReceiveMessageSize(max_message_bytes);
  return grpc::CreateCustomChannel(target_of(addresses), grpc::InsecureChannelCredentials(),
                                   arguments);
}

/// Adds up the time spent waiting, but not that for which this process was itself suspended.
class Stopwatch {
 public:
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

}  // namespace

struct NodeLink::Call {
  std::shared_ptr<grpc::Channel> channel;
  grpc::ClientContext context;
  grpc::Status status;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::Command, v1::Reply>> rpc;
  Operation connecting;
  Operation greeting;
  Operation finishing;
  Stream stream;
};

NodeLink::NodeLink(std::string name, const std::vector<Address>& addresses, double deadline,
                   std::unique_ptr<ChildProcess> process)
    : name_(std::move(name)), deadline_(deadline), process_(std::move(process)) {
  prepare_grpc();
  call_ = std::make_unique<Call>();
  call_->channel = open_channel(addresses);
  call_->rpc = v1::Node::Stub(call_->channel)
                   .AsyncRun(&call_->context, &call_->stream.queue(), call_->connecting.begin());
  call_->rpc->ReadInitialMetadata(call_->greeting.begin());
  call_->stream.attach(call_->context.c_call());
}

NodeLink::~NodeLink() { cut(); }

const v1::Reply* NodeLink::await_turn(Patience patience) {
  return !broken_ && call_->stream.can_send() ? nullptr : await(patience, true);
}

void NodeLink::send(v1::Command& command, bool pipelined) {
  command.set_number(sent_ + 1);
  if (pipelined) {
    call_->stream.send(command);
  } else {
    call_->stream.send_and_listen(command);
  }
  ++sent_;
}

const v1::Reply& NodeLink::await_reply(Patience patience) { return *await(patience, false); }

const v1::Reply* NodeLink::await(Patience patience, bool until_turn) {
  if (broken_) throw Error(ErrorKind::connection, "The link to the {} is broken.", name_);
  auto& stream = call_->stream;
  Stopwatch waited;
  double last_heard = 0.0;
  while (true) {
    stream.listen();
    if (stream.is_listening()) stream.wait();
    if (take_reply()) {
      if (is_answer(reply_)) return &reply_;
      last_heard = waited.seconds();
    }
    if (stream.has_ended()) fail(explain_end());
    if (until_turn && stream.can_send()) return nullptr;
    const double seconds = waited.seconds();
    if (patience == Patience::running && seconds >= prompt_answer && interrupted()) {
      throw Error(ErrorKind::interrupted, "Interrupted while waiting for the {}.", name_);
    }
    const double limit = bearable_silence(patience);
    if (seconds - last_heard >= limit) fail(explain_silence(limit));
    if (patience == Patience::stopping && seconds >= deadline_) {
      fail(fmt::format("The {} did not stop within its deadline of {} s.", name_, deadline_));
    }
  }
}

bool NodeLink::take_reply() {
  try {
    return call_->stream.take(reply_);
  } catch (const ProtocolBreach& breach) {
    reject(breach);
  }
}

bool NodeLink::is_answer(const v1::Reply& reply) {
  if (!awaits_reply() || reply.number() != answered_ + 1) {
    reject(ProtocolBreach("it answered command {} out of turn", reply.number()));
  }
  if (const std::string& reason = reply.holding().reason(); reason != hold_reason_) {
    hold_reason_ = reason;
    if (!reason.empty()) {
      spdlog::warn("The {} is holding: {}", name_, printable(reason));
    } else if (reply.failures().empty()) {
      spdlog::info("The {} goes on.", name_);
    }
  }
  if (reply.has_holding()) {
    pass_on_holding(hold_reason_);
    return false;
  }
  ++answered_;
  return true;
}

double NodeLink::bearable_silence(Patience patience) const {
  if (patience == Patience::stopping && interrupted()) {
    return std::min(deadline_, interrupted_deadline);
  }
  return process_ && answered_ == 0 ? std::max(deadline_, node_startup_seconds) : deadline_;
}

std::string NodeLink::explain_silence(double seconds) const {
  if (call_->connecting.pending) {
    return fmt::format(
        "The {} did not answer as a gRPC server within {} s. Another kind of program has that "
        "port, or the node is frozen.",
        name_, seconds);
  }
  if (interrupted()) return fmt::format("The {} did not confirm that it has stopped.", name_);
  return fmt::format(
      "The {} did not answer within its deadline of {} s. It is frozen, or needs a longer "
      "'deadline' in the experiment.",
      name_, seconds);
}

std::string NodeLink::explain_end() {
  call_->rpc->Finish(&call_->status, call_->finishing.begin());
  for (int i = 0; i < 10 && call_->finishing.pending; ++i) call_->stream.wait();
  if (call_->finishing.pending) return fmt::format("The connection to the {} was lost.", name_);

  const grpc::StatusCode code = call_->status.error_code();
  const std::string detail = printable(call_->status.error_message());
  if (process_ && code == grpc::UNAVAILABLE) {
    if (const std::optional<int> status = process_->wait(0.2)) {
      return fmt::format("The {} died: its process {}.", name_, describe_exit(*status));
    }
  }
  if (code == grpc::UNIMPLEMENTED) {
    return fmt::format("The {} is a gRPC server, but not a Seam node. Check the port.", name_);
  }
  if (code == grpc::UNAVAILABLE && detail.find(std::strerror(ECONNREFUSED)) != std::string::npos) {
    return fmt::format(
        "Cannot reach the {}: the connection was refused, so nothing listens there. Start the node "
        "with 'seam serve', or check the port.",
        name_);
  }
  if (code == grpc::UNAVAILABLE && answered_ == 0) {
    return fmt::format("The {} does not speak gRPC: another kind of program has that port ({}).",
                       name_, detail);
  }
  if (code == grpc::UNAVAILABLE) {
    return fmt::format("The connection to the {} was lost: it died or was cut off ({}).", name_,
                       detail);
  }
  return fmt::format("The {} ended the run: {}", name_,
                     detail.empty() ? "it gave no reason." : detail);
}

void NodeLink::abandon() {
  cut();
  if (!process_) return;
  process_->signal(SIGTERM);
  process_->wait(interrupted_deadline);
}

void NodeLink::cut() {
  broken_ = true;
  call_->context.TryCancel();
}

void NodeLink::reject(const ProtocolBreach& breach) {
  fail(fmt::format("The {} broke the protocol: {}.", name_, breach.what()));
}

void NodeLink::fail(const std::string& message) {
  cut();
  throw Error(ErrorKind::connection, "{}", message);
}

std::string describe_exit(int status) {
  if (status <= 128) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", status - 128, strsignal(status - 128));
}

}  // namespace seam
