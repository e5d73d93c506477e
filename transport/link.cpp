#include "transport/link.hpp"

#include <csignal>
#include <cstring>
#include <limits>
#include <random>

#include <spdlog/spdlog.h>

#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "transport/tls/credentials.hpp"

namespace seam {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::uint64_t this_process() {
  static const std::uint64_t number = [] {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>(1)(device);
  }();
  return number;
}

}  // namespace

NodeLink::NodeLink(LinkTerms terms, std::unique_ptr<Route> route,
                   std::unique_ptr<ChildProcess> process)
    : terms_(std::move(terms)),
      monitor_(std::make_shared<LinkMonitor>(terms_.site, terms_.address)),
      process_(std::move(process)),
      route_(std::move(route)) {
  monitor_->on_refresh([this] { watch_in_pause(); });
}

NodeLink::~NodeLink() {
  monitor_->on_refresh({});
  cut();
}

const v1::Reply* NodeLink::await_turn(Patience patience, std::size_t window) {
  return is_turn(window) ? nullptr : await(patience, window);
}

bool NodeLink::is_turn(std::size_t window) const {
  return call_ && written_ < window && written_ == unanswered_.size() && call_->stream().can_send();
}

void NodeLink::send(v1::Command& command, bool pipelined) {
  command.set_number(answered_ + unanswered_.size() + 1);
  command.set_unanswered(keeps_for_ > 0.0 ? unanswered_.size() : 0);
  if (command.has_open()) introduce(*command.mutable_open());
  Packet packet(command);
  if (packet.bytes().size() > most_command_bytes_) {
    fail(fmt::format(
        "A command takes {:.1f} MiB, and the {} allows {} MiB. Its owner can raise --max-message.",
        static_cast<double>(packet.bytes().size()) / (1 << 20), name(), most_command_bytes_ >> 20));
  }
  sent_at_ = Clock::now();
  if (pipelined) {
    call_->stream().send(packet);
  } else {
    call_->stream().send_and_listen(packet);
  }
  unanswered_.push_back(std::move(packet));
  ++written_;
}

void NodeLink::introduce(v1::Open& open) {
  static std::atomic<std::uint64_t> serial = 0;
  open.set_deadline(terms_.deadline);
  open.set_process(this_process());
  open.set_serial(++serial);
  // A run that is paused, or waits for another site, may not notice for hours that a link is down.
  if (terms_.reconnect > 0.0) {
    open.set_keep_for(terms_.site.empty() ? terms_.reconnect + terms_.deadline : infinity);
  }
  v1::Rejoin& rejoin = *rejoin_.mutable_rejoin();
  rejoin.set_run_id(open.run_id());
  rejoin.set_process(open.process());
  rejoin.set_serial(open.serial());
}

const v1::Reply& NodeLink::await_reply(Patience patience) { return *await(patience, 0); }

void NodeLink::measure_round_trip(const v1::Command& command) {
  constexpr int repeats = 5;
  double best = infinity;
  for (int i = 0; i < repeats; ++i) {
    unanswered_.emplace_back(command);
    --answered_;
    sent_at_ = Clock::now();
    await_reply(Patience::running);
    best = std::min(best, std::chrono::duration<double>(Clock::now() - sent_at_).count());
  }
  monitor_->set_round_trip(best);
}

const v1::Reply* NodeLink::await(Patience patience, std::size_t window) {
  if (broken_) throw Error(ErrorKind::connection, "The link to the {} is broken.", name());
  Stopwatch waited;
  double last_heard = 0.0;
  while (true) {
    if (!call_) {
      connect(patience);
      waited = {};
      last_heard = 0.0;
    }
    Stream& stream = call_->stream();
    if (written_ < unanswered_.size() && stream.can_send()) stream.send(unanswered_[written_++]);
    if (is_turn(window)) return nullptr;
    const bool has_reply = listen(*call_);
    const double seconds = waited.seconds();
    if (const std::optional<grpc::Status> status = ending_of(*call_, has_reply)) {
      take_ending(*status);
      continue;
    }
    if (has_reply && !answers_roll_call(reply_) && is_answer()) {
      if (unanswered_.empty()) note_round_trip(seconds);
      return &reply_;
    }
    if (has_reply) last_heard = seconds;
    bear_silence(patience, seconds - last_heard, seconds);
  }
}

/// Waits for `wait_slice` at most. Returns whether a message has been read into `reply_`.
bool NodeLink::listen(Call& call) {
  if (unasked_) {
    reply_ = *std::exchange(unasked_, std::nullopt);
    return true;
  }
  Stream& stream = call.stream();
  stream.listen();
  if (stream.is_listening()) stream.wait();
  return take(stream, reply_);
}

bool NodeLink::take(Stream& stream, v1::Reply& reply) {
  try {
    return stream.take(reply);
  } catch (const ProtocolBreach& breach) {
    reject(breach);
  }
}

std::optional<grpc::Status> NodeLink::ending_of(Call& call, bool has_reply) const {
  if (has_reply && reply_.has_ending()) {
    return grpc::Status(static_cast<grpc::StatusCode>(reply_.ending().code()),
                        reply_.ending().message());
  }
  if (call.stream().has_ended()) return call.ending();
  return std::nullopt;
}

bool NodeLink::is_answer() {
  // On a new call, a node may hold over a later command before it answers the earlier ones again.
  const std::size_t in_turn =
      reply_.has_holding() ? unanswered_.size() : std::min<std::size_t>(written_, 1);
  if (reply_.number() <= answered_ || reply_.number() - answered_ > in_turn) {
    reject(ProtocolBreach("it answered command {} out of turn", reply_.number()));
  }
  outage_.reset();
  if (reply_.holding().reason() != hold_reason_) note_holding(reply_.holding().reason());
  if (reply_.has_holding()) {
    pass_on_holding(hold_reason_);
    return false;
  }
  if (!is_open_) note_opening();
  unanswered_.pop_front();
  --written_;
  ++answered_;
  return true;
}

void NodeLink::note_holding(std::string reason) {
  hold_reason_ = std::move(reason);
  const bool holds = !hold_reason_.empty();
  monitor_->set_state(holds ? LinkState::holding : LinkState::connected, printable(hold_reason_));
  if (holds) {
    spdlog::warn("The {} is holding: {}", name(), printable(hold_reason_));
  } else if (reply_.failures().empty()) {
    spdlog::info("The {} goes on.", name());
  }
}

void NodeLink::note_opening() {
  is_open_ = true;
  const v1::Opened& opened = reply_.opened();
  if (opened.keeps_for() > 0.0) keeps_for_ = opened.keeps_for();
  if (opened.max_message_bytes() > 0) most_command_bytes_ = opened.max_message_bytes();
  monitor_->set_state(LinkState::connected);
  if (!terms_.site.empty()) monitor_->set_expiry(tls::peer_expiry(call_->security()));
}

/// A reply that lay ready while the run waited for a slower node only shows an upper bound.
void NodeLink::note_round_trip(double waited) {
  constexpr double time_to_read = 100e-6;
  const double taken = std::chrono::duration<double>(Clock::now() - sent_at_).count();
  const bool lay_ready = waited < std::min(taken / 4, time_to_read);
  if (!lay_ready || taken < monitor_->round_trip()) monitor_->set_round_trip(taken);
}

void NodeLink::bear_silence(Patience patience, double silent, double waited) {
  if (outage_) outage_->lasted.seconds();
  if (patience == Patience::running && waited >= prompt_answer && interrupted()) {
    throw Error(ErrorKind::interrupted, "Interrupted while waiting for the {}.", name());
  }
  double limit = terms_.deadline;
  if (process_ && !is_open_) limit = std::max(limit, node_startup_seconds);
  if (patience == Patience::stopping && interrupted()) {
    limit = std::min(limit, interrupted_deadline);
  }
  if (silent >= limit) return take_silence(patience, limit);
  // One that has spoken until lately is there, and just does not stop.
  const bool is_overdue = waited >= terms_.deadline && silent < terms_.deadline / 2;
  if (patience == Patience::stopping && is_overdue) {
    fail(fmt::format("The {} did not stop within its deadline of {} s.", name(), terms_.deadline));
  }
}

void NodeLink::abandon() {
  cut();
  if (!process_) return;
  process_->signal(SIGTERM);
  process_->wait(interrupted_deadline);
}

void NodeLink::cut() {
  broken_ = true;
  if (call_ && keeps_for_ > 0.0) {
    v1::Command close;
    close.mutable_close();
    call_->say_last(Packet(close));
  }
  call_.reset();
}

void NodeLink::reject(const ProtocolBreach& breach) {
  fail(fmt::format("The {} broke the protocol: {}.", name(), breach.what()));
}

void NodeLink::fail(const std::string& message) {
  monitor_->set_state(LinkState::lost, message);
  terms_.group->has_lost_one = true;
  cut();
  throw Error(ErrorKind::connection, "{}", message);
}

std::string describe_exit(int status) {
  if (status <= 128) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", status - 128, strsignal(status - 128));
}

}  // namespace seam
