// The part of NodeLink that gets a call, and decides what the end or the silence of one means.

#include <spdlog/spdlog.h>

#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "transport/link.hpp"
#include "transport/node_is_full.hpp"

namespace seam {
namespace {

/// The codes that gRPC gives for a connection or a stream that broke. A node chooses others.
bool is_drop(const grpc::Status& status) {
  const grpc::StatusCode code = status.error_code();
  return code == grpc::UNAVAILABLE || code == grpc::CANCELLED || code == grpc::INTERNAL;
}

}  // namespace

bool NodeLink::may_reconnect() const {
  return keeps_for_ > 0.0 && terms_.reconnect > 0.0 && !terms_.group->is_real_time;
}

void NodeLink::take_ending(const grpc::Status& status) {
  const bool had_connected = call_->has_connected();
  const bool is_unavailable = status.error_code() == grpc::UNAVAILABLE;
  call_.reset();
  if (process_ && is_unavailable) {
    if (const std::optional<int> exit = process_->wait(0.2)) {
      fail(fmt::format("The {} died: its process {}.", name(), describe_exit(*exit)));
    }
  }
  if (!is_open_ && is_unavailable && !had_connected && !outage_) {
    fail(route_->explain(name(), status));
  }
  const std::string cause = explain_ending(status);
  if (!is_open_ && status.error_code() == grpc::RESOURCE_EXHAUSTED) {
    cut();
    throw NodeIsFull("{}", cause);
  }
  // Before the run is open nothing can be lost, and `open` is simply sent again.
  const bool may_open_again = is_unavailable && (terms_.reconnect > 0.0 || terms_.join > 0.0);
  if (is_open_ ? is_drop(status) && may_reconnect() : may_open_again) return drop(cause, false);
  const bool is_late = is_drop(status) && terms_.group->is_real_time;
  fail(cause + (is_late ? " A real-time test cannot wait for it." : ""));
}

void NodeLink::take_silence(Patience patience, double seconds) {
  const bool is_connecting = call_->is_connecting();
  call_.reset();
  if (is_connecting) {
    fail(fmt::format(
        "The {} did not answer as a gRPC server within {} s. Another kind of program has that "
        "port, the node is frozen, or a firewall drops the call.",
        name(), seconds));
  }
  if (patience == Patience::stopping && interrupted()) {
    fail(fmt::format("The {} did not confirm that it has stopped.", name()));
  }
  if (!may_reconnect()) fail(explain_deadline());
  drop(fmt::format("The {} did not answer within its deadline of {} s: it is frozen or cut off.",
                   name(), seconds),
       /*is_silence=*/true);
}

void NodeLink::drop(std::string cause, bool is_silence) {
  written_ = 0;
  roll_call_.reset();
  if (outage_) {
    outage_->backoff.note_failure();
  } else {
    outage_ = Outage{};
  }
  if (is_open_) {
    spdlog::warn("{} The run holds, and reconnects for up to {:g} s.", cause,
                 std::min(terms_.reconnect, keeps_for_));
  }
  hold_reason_.clear();
  monitor_->set_state(LinkState::reconnecting, cause);
  outage_->cause = std::move(cause);
  outage_->began_with_silence = is_silence;
}

void NodeLink::connect(Patience patience) {
  constexpr double quiet_wait = 1.5;
  bool has_told = false;
  for (Stopwatch waited; !call_;) {
    if (outage_) bear_outage(patience, waited.seconds());
    if (outage_ && !outage_->backoff.is_due()) {
      Backoff::doze();
    } else if (is_open_) {
      if (try_rejoin(patience, waited)) return;
    } else if (call_ = route_->try_call(); !call_) {
      if (interrupted()) throw Error(ErrorKind::interrupted, "Interrupted before it joined.");
      if (waited.seconds() >= terms_.join) fail(route_->explain(name(), {}));
      if (waited.seconds() >= quiet_wait && !std::exchange(has_told, true)) {
        spdlog::info("Waiting up to {:g} s. {}", terms_.join, route_->explain(name(), {}));
      }
    }
  }
}

bool NodeLink::try_rejoin(Patience patience, Stopwatch& waited) {
  CallPtr call = route_->try_call();
  if (!call) return false;
  call->stream().send_and_listen(Packet(rejoin_));
  for (Stopwatch tried; tried.seconds() < attempt_seconds;
       bear_outage(patience, waited.seconds())) {
    const bool has_reply = listen(*call);
    if (const std::optional<grpc::Status> status = ending_of(*call, has_reply)) {
      if (!is_drop(*status)) fail(explain_ending(*status));
      if (!call->has_connected() && !is_unreachable(*status) &&
          !std::exchange(outage_->is_diagnosed, true)) {
        outage_->diagnosis = route_->diagnose(name());
        if (outage_->diagnosis) spdlog::warn("{}", *outage_->diagnosis);
      }
      break;
    }
    if (!has_reply) continue;
    if (!reply_.has_rejoined()) reject(ProtocolBreach("it did not answer 'rejoin'"));
    call_ = std::move(call);
    if (outage_->began_with_silence && reply_.rejoined().silent_for() >= terms_.deadline / 2) {
      fail(explain_deadline());
    }
    spdlog::info("The link to the {} is back after {:.3g} s.", name(), outage_->lasted.seconds());
    monitor_->set_state(LinkState::connected);
    return true;
  }
  outage_->backoff.note_failure();
  return false;
}

/// Throws when the wait is over. `waited` is the part of the outage since the caller last asked.
void NodeLink::bear_outage(Patience patience, double waited) {
  const std::string& cause = outage_->cause;
  if (patience == Patience::running && waited >= prompt_answer && interrupted()) {
    throw Error(ErrorKind::interrupted, "Interrupted while reconnecting to the {}.", name());
  }
  const bool is_given_up = (interrupted() && waited >= 2 * interrupted_deadline) ||
                           (terms_.group->has_lost_one && waited >= terms_.deadline);
  if (patience == Patience::stopping && is_given_up) {
    fail(fmt::format("The {} did not confirm that it has stopped: its link is down. It holds.",
                     name()));
  }
  const double limit =
      is_open_ ? std::min(terms_.reconnect, keeps_for_) : std::max(terms_.deadline, terms_.join);
  if (outage_->lasted.seconds() >= limit) {
    fail(fmt::format(
        "{} It did not come back within {:g} s. {}`seam resume RUN` goes on once it is there, and "
        "--reconnect sets the wait.",
        cause, limit, outage_->diagnosis ? *outage_->diagnosis + " " : ""));
  }
  pass_on_holding(cause);
}

std::string NodeLink::explain_deadline() const {
  return fmt::format(
      "The {} did not answer within its deadline of {} s. It is frozen, or needs a longer "
      "'deadline' in the experiment.",
      name(), terms_.deadline);
}

std::string NodeLink::explain_ending(const grpc::Status& status) const {
  const std::string detail = printable(status.error_message());
  switch (status.error_code()) {
    case grpc::UNIMPLEMENTED:
      return fmt::format("The {} is a gRPC server, but not a Seam node. Check the port.", name());
    case grpc::UNAVAILABLE:
      return fmt::format("The connection to the {} was lost: it died or was cut off ({}).", name(),
                         detail);
    case grpc::NOT_FOUND:
      return fmt::format(
          "The {} is back, but without this run: it was restarted, or has given the run up. Go on "
          "with `seam resume RUN`.",
          name());
    default:
      return fmt::format("The {} {} the run: {}", name(), is_open_ ? "ended" : "refused",
                         detail.empty() ? "it gave no reason." : detail);
  }
}

}  // namespace seam
