#include "substructure_server/server.hpp"

#include <atomic>
#include <limits>
#include <list>
#include <thread>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "proto/grpc/health/v1/health.grpc.pb.h"
#include "proto/seam/v1/node.grpc.pb.h"
#include "substructure_server/hosted_run.hpp"
#include "transport/address.hpp"
#include "transport/stream.hpp"

namespace seam {
namespace {

/// gRPC's own health service keeps threads waiting on every socket. They would then receive each
/// trial and have to hand it to its run, which doubles the round trip.
class Health final : public grpc::health::v1::Health::Service {
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  static bool is_served(const Request& request) {
    return request.service().empty() || request.service() == v1::Node::service_full_name();
  }

  grpc::Status Check(grpc::ServerContext*, const Request* request, Response* response) override {
    if (!is_served(*request)) return {grpc::NOT_FOUND, "This node has no such service."};
    response->set_status(Response::SERVING);
    return grpc::Status::OK;
  }

  grpc::Status Watch(grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<Response>* writer) override {
    Response response;
    response.set_status(is_served(*request) ? Response::SERVING : Response::SERVICE_UNKNOWN);
    writer->Write(response);
    while (!context->IsCancelled()) std::this_thread::sleep_for(wait_slice);
    return grpc::Status::CANCELLED;
  }
};

/// One call of Node.Run, from before it arrives until it has ended.
class Session final : Caller {
 public:
  Session(v1::Node::AsyncService& service, grpc::ServerCompletionQueue& arrivals) {
    service.RequestRun(&context_, &rpc_, &stream_.queue(), &arrivals, this);
  }

  void begin(const SubstructureFactory& factory) {
    thread_ = std::jthread([this, &factory](std::stop_token closing) {
      closing_ = std::move(closing);
      finish(converse(factory));
      has_ended_ = true;
    });
  }
  void close() { thread_.request_stop(); }
  bool has_ended() const { return has_ended_; }

  void finish(const grpc::Status& status) {
    rpc_.Finish(status, finishing_.begin());
    for (int i = 0; i < 10 && finishing_.pending; ++i) stream_.wait();
    if (finishing_.pending) context_.TryCancel();
  }

 private:
  grpc::Status converse(const SubstructureFactory& factory) {
    rpc_.SendInitialMetadata(greeting_.begin());
    stream_.attach(context_.c_call());
    try {
      HostedRun run(factory, *this);
      for (v1::Command command; receive(command);) send(run.handle(command));
      return grpc::Status::OK;
    } catch (const ProtocolBreach& breach) {
      const std::string message =
          fmt::format("The coordinator broke the protocol: {}.", breach.what());
      spdlog::warn("{}", message);
      return {grpc::INVALID_ARGUMENT, message};
    } catch (const std::exception& error) {
      return {grpc::ABORTED, error.what()};
    }
  }

  /// False when the coordinator has closed the call, or vanished.
  bool receive(v1::Command& command) {
    if (std::exchange(has_read_ahead_, false)) {
      command.Swap(&ahead_);
      return true;
    }
    stream_.listen();
    wait_while(&Stream::is_listening);
    return stream_.take(command);
  }

  void send(const v1::Reply& reply) {
    wait_while(&Stream::is_sending);
    if (!stream_.can_send()) throw Error(ErrorKind::connection, "The coordinator is gone.");
    if (has_read_ahead_) {
      stream_.send(reply);
    } else {
      stream_.send_and_listen(reply);
    }
  }

  bool is_waiting() override {
    if (!has_read_ahead_) stream_.listen();
    stream_.catch_up();
    has_read_ahead_ = has_read_ahead_ || stream_.take(ahead_);
    const bool is_gone = stream_.has_ended() || (!stream_.can_send() && !stream_.is_sending());
    return !is_gone && !closing_.stop_requested() && !(has_read_ahead_ && ahead_.has_stop());
  }

  bool try_tell(const v1::Reply& reply) override {
    if (!stream_.can_send()) return false;
    stream_.send(reply);
    return true;
  }

  void wait_while(bool (Stream::*is_busy)() const) {
    for (; !closing_.stop_requested(); stream_.wait()) {
      if (!(stream_.*is_busy)()) return;
    }
    throw Error(ErrorKind::connection, "It was shut down.");
  }

  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<v1::Reply, v1::Command> rpc_{&context_};
  Operation greeting_;
  Operation finishing_;
  Stream stream_;
  v1::Command ahead_;  ///< The next command, if it was read in the middle of this one.
  bool has_read_ahead_ = false;
  std::stop_token closing_;
  std::atomic<bool> has_ended_ = false;
  std::jthread thread_;
};

}  // namespace

class NodeServer::Listener {
 public:
  Listener(SubstructureFactory factory, Address address) : factory_(std::move(factory)) {
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    const std::string wanted = address.text();
    builder.AddListeningPort(wanted, grpc::InsecureServerCredentials(), &address.port);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    for (const char* feature : unused_grpc_features) builder.AddChannelArgument(feature, 0);
    // A coordinator may be suspended for hours, and on loopback one that dies is noticed anyway.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, std::numeric_limits<int>::max());
    builder.SetMaxReceiveMessageSize(max_message_bytes);
    builder.RegisterService(&service_).RegisterService(&health_);
    arrivals_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_) {
      throw Error(ErrorKind::system,
                  "Cannot listen on {}: the port is in use, or not open to this user. Choose "
                  "another with --listen; port 0 picks a free one.",
                  wanted);
    }
    address_ = address.text();
    next_ = std::make_unique<Session>(service_, *arrivals_);
  }

  ~Listener() {
    for (const auto& session : sessions_) session->close();
    sessions_.clear();
    server_->Shutdown(gpr_inf_past(GPR_CLOCK_MONOTONIC));
    arrivals_->Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (arrivals_->Next(&tag, &ok)) continue;
  }

  const std::string& address() const { return address_; }

  /// Takes about `wait_slice`.
  void admit_runs() {
    sessions_.remove_if([](const auto& session) { return session->has_ended(); });
    if (sessions_.empty()) {
      admit_run(gpr_time_from_millis(wait_slice.count(), GPR_TIMESPAN));
      return;
    }
    // gRPC lets one thread at a time wait on the sockets, and that should be a run's own.
    std::this_thread::sleep_for(wait_slice);
    while (admit_run(gpr_inf_past(GPR_CLOCK_MONOTONIC))) continue;
  }

 private:
  bool admit_run(gpr_timespec deadline) {
    void* tag = nullptr;
    bool ok = false;
    if (arrivals_->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
    auto session = std::exchange(next_, std::make_unique<Session>(service_, *arrivals_));
    if (ok && sessions_.size() < max_runs) {
      sessions_.emplace_back(std::move(session))->begin(factory_);
    } else if (ok) {
      session->finish(
          {grpc::RESOURCE_EXHAUSTED, fmt::format("It already serves {} runs.", max_runs)});
    }
    return true;
  }

  SubstructureFactory factory_;
  v1::Node::AsyncService service_;
  Health health_;
  std::unique_ptr<grpc::ServerCompletionQueue> arrivals_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
  std::unique_ptr<Session> next_;
  std::list<std::unique_ptr<Session>> sessions_;
};

NodeServer::NodeServer(SubstructureFactory factory, const std::string& address) {
  prepare_grpc();
  listener_ = std::make_unique<Listener>(std::move(factory), resolve_loopback(address).front());
}

NodeServer::~NodeServer() = default;

const std::string& NodeServer::address() const { return listener_->address(); }

void NodeServer::serve_until(const std::function<bool()>& should_stop) {
  while (!should_stop()) listener_->admit_runs();
}

}  // namespace seam
