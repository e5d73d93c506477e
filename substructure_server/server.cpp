#include "substructure_server/server.hpp"

#include <list>

#include "substructure_server/joiner.hpp"
#include "substructure_server/session.hpp"
#include "transport/listening.hpp"
#include "transport/tls/credentials.hpp"

namespace seam {
namespace {

/// The pauses between looks for new calls, while a run has the sockets. A call is likeliest just
/// after another has come or a run has ended. Later, each look only takes time from the runs.
constexpr std::chrono::milliseconds first_pause{1};
constexpr std::chrono::milliseconds longest_pause = wait_slice;

}  // namespace

class NodeServer::Door {
 public:
  Door(SubstructureFactory factory, const ServerOptions& options)
      : factory_(std::move(factory)), options_(options), registry_(options.limits) {
    if (options.joins) {
      arrivals_ = std::make_unique<Joiner>(options);
      return;
    }
    auto listener = std::make_unique<CallListener>(
        CallListener::Options{options.address, run_method, options.bundle,
                              static_cast<int>(options.limits.message_bytes)});
    options_.address = listener->address();
    arrivals_ = std::move(listener);
  }

  ~Door() {
    for (Session& session : sessions_) session.close();
  }

  const std::string& address() const { return options_.address; }

  /// Takes up to about `wait_slice`.
  void admit_calls() {
    sessions_.remove_if([](const Session& session) { return session.has_ended(); });
    // gRPC lets one thread at a time wait on the sockets, and that should be a run's own.
    const bool may_wait = std::ranges::none_of(sessions_, &Session::has_call);
    if (CallPtr call = arrivals_->next(may_wait)) {
      pause_ = first_pause;
      admit(std::move(call));
    } else if (!may_wait) {
      pause_ =
          registry_.await_departure(pause_) ? first_pause : std::min(2 * pause_, longest_pause);
    }
  }

 private:
  void admit(CallPtr call) {
    tls::Names names = tls::peer_names(call->security());
    if (options_.bundle && !tls::carries(names, options_.admitted)) {
      const std::string quoted = tls::quote(names);
      registry_.refusals().note(
          fmt::format("Refused the coordinator {}, which no --admit names.", quoted));
      return call->finish(
          {grpc::PERMISSION_DENIED,
           fmt::format("It does not admit the coordinator {}. Its owner can add that name with "
                       "--admit; or use another bundle.",
                       quoted)});
    }
    const std::size_t silent = std::ranges::count_if(sessions_, [&](const Session& session) {
      return session.awaits_first_command() && session.coordinator() == names;
    });
    if (silent >= options_.limits.runs) {
      return call->finish(
          {grpc::RESOURCE_EXHAUSTED,
           fmt::format("This coordinator has {} calls that have sent nothing.", silent)});
    }
    sessions_.emplace_back(std::move(call), std::move(names), factory_, registry_);
  }

  SubstructureFactory factory_;
  ServerOptions options_;
  std::chrono::milliseconds pause_ = first_pause;
  std::unique_ptr<Arrivals> arrivals_;
  RunRegistry registry_;
  std::list<Session> sessions_;
};

NodeServer::NodeServer(SubstructureFactory factory, const ServerOptions& options)
    : door_(std::make_unique<Door>(std::move(factory), options)) {}

NodeServer::~NodeServer() = default;

const std::string& NodeServer::address() const { return door_->address(); }

void NodeServer::serve_until(const std::function<bool()>& should_stop) {
  while (!should_stop()) door_->admit_calls();
}

}  // namespace seam
