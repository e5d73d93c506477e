#include "transport/listening.hpp"

#include <future>
#include <limits>
#include <thread>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "core/error.hpp"
#include "proto/grpc/health/v1/health.grpc.pb.h"
#include "transport/dialling.hpp"
#include "transport/tls/credentials.hpp"

namespace seam {
namespace {

/// Health and reflection take a thread for each call.
constexpr int most_service_threads = 16;
constexpr int handshake_milliseconds = 20'000;
constexpr std::chrono::seconds closing_time{2};

/// gRPC's own health service keeps threads waiting on every socket. They would then receive each
/// trial and have to hand it to its run, which doubles the round trip.
class Health final : public grpc::health::v1::Health::Service {
 public:
  explicit Health(std::string_view method) : service_(method.substr(1, method.rfind('/') - 1)) {}

 private:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  bool is_served(const Request& request) const {
    return request.service().empty() || request.service() == service_;
  }

  grpc::Status Check(grpc::ServerContext*, const Request* request, Response* response) override {
    if (!is_served(*request)) return {grpc::NOT_FOUND, "There is no such service here."};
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

  std::string service_;
};

/// What protoc generates for a service of one streaming method, less the types of its messages.
class StreamService final : public grpc::Service {
 public:
  explicit StreamService(const char* method) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        method, grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodAsync(0);
  }

  using Service::RequestAsyncBidiStreaming;
};

class AcceptedCall final : public Call {
 public:
  AcceptedCall(StreamService& service, grpc::ServerCompletionQueue& arrivals) {
    service.RequestAsyncBidiStreaming(0, &context_, &rpc_, &stream().queue(), &arrivals, this);
  }

  /// Once it has arrived.
  void greet() {
    rpc_.SendInitialMetadata(greeting_.begin());
    stream().attach(context_.c_call());
  }

  std::shared_ptr<const grpc::AuthContext> security() const override {
    return context_.auth_context();
  }

  std::string node_name() const override {
    const auto found = context_.client_metadata().find(node_name_key);
    if (found == context_.client_metadata().end()) return {};
    return {found->second.data(), found->second.size()};
  }

  grpc::Status ending() override { return {grpc::UNAVAILABLE, "its call has ended"}; }

  void finish(const grpc::Status& status) override {
    rpc_.Finish(status, finishing_.begin());
    is_finished_ = await_finishing();
  }

 private:
  void cancel() override {
    if (!is_finished_) context_.TryCancel();
  }

  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> rpc_{&context_};
  bool is_finished_ = false;
};

void set_pings(const CallListener::Options& options, grpc::ServerBuilder& builder) {
  constexpr int never = std::numeric_limits<int>::max();
  if (std::string_view(options.method) == join_method) {
    // A coordinator has its deadlines. Any time but `never` still makes a stuck socket time out.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, never - 1);
    // By default, a few pings within five minutes without data end the caller's connection.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  } else if (options.bundle) {
    for (const auto& [name, value] : keepalive_arguments) builder.AddChannelArgument(name, value);
  } else {
    // A coordinator may be suspended for hours, and on loopback one that dies is noticed anyway.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, never);
  }
}

}  // namespace

struct CallListener::Server {
  explicit Server(const char* method) : service(method), health(method) {}

  std::unique_ptr<AcceptedCall> await_call() {
    return std::exchange(awaited, std::make_unique<AcceptedCall>(service, *arrivals));
  }

  void shut_down() {
    // A call that has arrived but was never taken would keep the server from shutting down.
    const std::jthread stopper([this] {
      server->Shutdown(gpr_inf_past(GPR_CLOCK_MONOTONIC));
      arrivals->Shutdown();
    });
    void* tag = nullptr;
    bool ok = false;
    while (arrivals->Next(&tag, &ok)) {
      if (ok) const CallPtr untaken(awaited.release());
    }
  }

  StreamService service;
  Health health;
  std::unique_ptr<grpc::ServerCompletionQueue> arrivals;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<AcceptedCall> awaited;
};

CallListener::CallListener(const Options& options) {
  Address address = resolve_for(options.address, options.bundle).front();
  prepare_grpc();
  server_ = std::make_unique<Server>(options.method);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  const std::string wanted = address.text();
  builder.AddListeningPort(wanted,
                           options.bundle ? tls::listening_credentials(*options.bundle)
                                          : grpc::InsecureServerCredentials(),
                           &address.port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, handshake_milliseconds);
  for (const char* feature : unused_grpc_features) builder.AddChannelArgument(feature, 0);
  set_pings(options, builder);
  builder.SetMaxReceiveMessageSize(options.most_message_bytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(most_service_threads));
  builder.RegisterService(&server_->service).RegisterService(&server_->health);
  server_->arrivals = builder.AddCompletionQueue();
  server_->server = builder.BuildAndStart();
  if (!server_->server) {
    throw Error(ErrorKind::system,
                "Cannot listen on {}: the port is in use or not open to this user, or the address "
                "is not this machine's. Choose another with --listen; port 0 picks a free one.",
                wanted);
  }
  address_ = address.text();
  server_->await_call();
}

// gRPC's server does not shut down while a socket is full, which lasts for as long as the peer is
// suspended. Its port is closed by then, so the rest is left to a thread of its own.
CallListener::~CallListener() {
  std::promise<void> done;
  const std::future<void> is_done = done.get_future();
  std::thread closer([server = std::move(server_), done = std::move(done)]() mutable {
    server->shut_down();
    server.reset();
    done.set_value();
  });
  is_done.wait_for(closing_time) == std::future_status::ready ? closer.join() : closer.detach();
}

CallPtr CallListener::next(bool may_wait) {
  const gpr_timespec deadline = may_wait ? gpr_time_from_millis(wait_slice.count(), GPR_TIMESPAN)
                                         : gpr_inf_past(GPR_CLOCK_MONOTONIC);
  void* tag = nullptr;
  bool ok = false;
  if (server_->arrivals->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) {
    return nullptr;
  }
  std::unique_ptr<AcceptedCall> call = server_->await_call();
  if (!ok) return nullptr;
  call->greet();
  return CallPtr(call.release());
}

}  // namespace seam
