#include "substructure_server/session.hpp"

#include <spdlog/spdlog.h>

namespace seam {
namespace {

/// How long a run that must end is given to come out of the call that it is in.
constexpr double eviction_seconds = 30.0;
constexpr std::size_t most_bytes_ahead = 32 << 20;

/// A coordinator that lives, and can reach the node, has rejoined within this time.
double rejoining_seconds(const tls::Names& coordinator) {
  const double pause = std::chrono::duration<double>(Backoff::longest).count();
  return 2 * pause + (coordinator.empty() ? 0.0 : attempt_seconds);
}

/// Once it has passed as a command, an empty one can only be a repeat.
bool is_roll_call(const v1::Command& command) {
  return command.trials().empty() && command.action_case() == v1::Command::ACTION_NOT_SET;
}

bool is_parked(const RunSeat& seat) { return seat.is_parked && !seat.has_new_call; }

}  // namespace

Session::Session(CallPtr call, tls::Names coordinator, const SubstructureFactory& factory,
                 RunRegistry& registry)
    : call_(std::move(call)),
      coordinator_(std::move(coordinator)),
      factory_(factory),
      registry_(registry),
      thread_([this](std::stop_token closing) {
        closing_ = std::move(closing);
        const grpc::Status status = converse();
        run_ = nullptr;
        seat_.reset();
        if (call_) call_->finish(status);
        call_.reset();
        has_ended_ = true;
      }) {}

grpc::Status Session::converse() {
  try {
    v1::Command command;
    if (!await_first(command)) return {grpc::DEADLINE_EXCEEDED, "No 'open' came in time."};
    if (command.has_rejoin()) {
      if (registry_.hand_over(coordinator_, command.rejoin(), call_)) return grpc::Status::OK;
      return {grpc::NOT_FOUND, "It does not have that run."};
    }
    take_seat(command.open());
    serve(command);
    if (closing_.stop_requested()) return {grpc::ABORTED, "It was shut down."};
    if (seat_->is_evicted) return {grpc::ABORTED, "Another process has taken the run over."};
    return grpc::Status::OK;
  } catch (const ProtocolBreach& breach) {
    const std::string message =
        fmt::format("The coordinator broke the protocol: {}.", breach.what());
    spdlog::warn("{}", message);
    return {grpc::INVALID_ARGUMENT, message};
  } catch (const LimitReached& limit) {
    registry_.refusals().note(fmt::format("Refused a run. {}", limit.what()));
    const bool is_too_large = limit.cause == LimitReached::own_size;
    return {is_too_large ? grpc::OUT_OF_RANGE : grpc::RESOURCE_EXHAUSTED, limit.what()};
  } catch (const std::exception& error) {
    return {grpc::ABORTED, error.what()};
  }
}

bool Session::await_first(v1::Command& command) {
  Stream& stream = call_->stream();
  stream.listen();
  for (Stopwatch waited; stream.is_listening(); stream.wait()) {
    if (closing_.stop_requested() || waited.seconds() >= registry_.limits().open_seconds) break;
  }
  awaits_first_command_ = false;
  return stream.take(command);
}

void Session::take_seat(const v1::Open& open) {
  // The same run from another process, or this very `open` from a call that broke.
  const auto is_predecessor = [&](const RunSeat& seat) {
    return open.process() != 0 && seat.id == open.run_id() &&
           (seat.process != open.process() || seat.serial == open.serial());
  };
  while (registry_.evict(coordinator_, is_predecessor)) await_evicted(1);
  while (!seat_) {
    try {
      seat_ = registry_.seat(coordinator_, open);
    } catch (const LimitReached&) {
      if (!make_room()) throw;
    }
  }
}

void Session::serve(v1::Command& command) {
  MemoryLease memory(registry_.memory(), [this] { return make_room(); });
  HostedRun run(factory_, *this, memory, registry_.limits(), coordinator_);
  run_ = &run;
  do {
    number_ = command.number();
    is_reply_due_ = true;
    const bool needs_rig = command.has_start() && !command.start().rehearsal();
    if (needs_rig && run.is_hardware() && !seat_->holds_hardware) claim_hardware(number_);
    seat_->last_sign.store(RunSeat::Clock::now(), std::memory_order_relaxed);
    const v1::Reply& reply = run.handle(command);
    seat_->last_sign.store(RunSeat::Clock::time_point::max(), std::memory_order_relaxed);
    if (command.has_stop() && !run.is_running()) seat_->holds_hardware = false;
    if (is_roll_call(command)) {
      if (const std::string reason = run.hold_reason(); !reason.empty())
        tell_holding(number_, reason);
    }
    send(reply);
  } while (receive(command));
}

/// A rig serves one run. One that this coordinator has left behind, as when it was killed, yields.
void Session::claim_hardware(std::uint64_t number) {
  const auto is_in_the_way = [this](const RunSeat& seat) {
    return &seat != seat_.get() && seat.holds_hardware && is_parked(seat);
  };
  for (Stopwatch waited; registry_.has(coordinator_, is_in_the_way);) {
    if (!is_waiting()) throw Error(ErrorKind::connection, "It was shut down.");
    if (waited.seconds() >= rejoining_seconds(coordinator_)) {
      while (registry_.evict(coordinator_, is_in_the_way)) await_evicted(number);
      break;
    }
    tell_holding(number, "An earlier run was cut off. It has a few seconds to come back.");
    std::this_thread::sleep_for(wait_slice);
  }
  seat_->holds_hardware = true;
}

/// Ends the oldest of this coordinator's parked runs that has no specimen.
bool Session::make_room() {
  const auto is_spare = [this](const RunSeat& seat) {
    return &seat != seat_.get() && !seat.holds_hardware && is_parked(seat);
  };
  if (!registry_.evict(coordinator_, is_spare)) return false;
  await_evicted(std::max<std::uint64_t>(number_, 1));
  return true;
}

void Session::await_evicted(std::uint64_t number) {
  for (Stopwatch waited; !registry_.await_evicted(coordinator_);) {
    if (closing_.stop_requested() || waited.seconds() >= eviction_seconds) return;
    tell_holding(number, {});
  }
}

void Session::tell_holding(std::uint64_t number, const std::string& reason) {
  if (call_) call_->stream().catch_up();
  v1::Reply sign;
  sign.set_number(number);
  sign.mutable_holding()->set_reason(reason);
  try_tell(sign);
}

/// False when the run is to end.
bool Session::receive(v1::Command& command) {
  while (is_wanted()) {
    if (!ahead_.empty()) {
      command.Swap(&ahead_.front());
      ahead_.pop_front();
      ahead_bytes_ -= command.ByteSizeLong();
      return true;
    }
    if (!call_) {
      registry_.await_news(*seat_);
      continue;
    }
    Stream& stream = call_->stream();
    stream.listen();
    if (stream.is_listening()) stream.wait();
    if (stream.take(command)) return !command.has_close();
  }
  return false;
}

void Session::send(const v1::Reply& reply) {
  while (is_wanted() && is_reply_due_ && call_->stream().is_sending()) call_->stream().wait();
  if (closing_.stop_requested() || seat_->is_evicted) return;
  if (!is_reply_due_ || !call_->stream().can_send()) return;
  if (ahead_.empty()) {
    call_->stream().send_and_listen(Packet(reply));
  } else {
    call_->stream().send(Packet(reply));
  }
}

/// Takes note of a call that has broken or been replaced.
bool Session::is_wanted() {
  if (is_over_ || closing_.stop_requested() || seat_->is_evicted) return false;
  if (seat_->has_new_call) adopt_call();
  if (call_) {
    const Stream& stream = call_->stream();
    const bool has_failed = !stream.can_send() && !stream.is_sending();
    // A coordinator that keeps no run may close its side, and still await the replies.
    if (!has_failed && !(stream.has_ended() && (ahead_.empty() || run_->keeps_for() > 0.0))) {
      return true;
    }
    is_over_ = run_->keeps_for() == 0.0;
    if (is_over_) return false;
    park();
  }
  is_over_ = parked_.seconds() >= run_->keeps_for() || !run_->awaits_coordinator();
  return !is_over_;
}

void Session::park() {
  call_.reset();
  has_call_ = false;
  is_reply_due_ = false;
  ahead_.clear();
  ahead_bytes_ = 0;
  parked_ = {};
  seat_->is_parked = true;
  run_->coordinator_left();
}

void Session::adopt_call() {
  if (call_) park();
  call_ = registry_.take_call(*seat_);
  has_call_ = true;
  run_->coordinator_returned();
}

/// So that `stop` and `close` are seen behind repeats, and behind the chunks of a history.
void Session::read_ahead() {
  Stream& stream = call_->stream();
  while (ahead_.size() <= max_unanswered && ahead_bytes_ < most_bytes_ahead) {
    stream.listen();
    stream.catch_up();
    v1::Command command;
    if (!stream.take(command)) return;
    is_over_ = is_over_ || command.has_close();
    ahead_bytes_ += command.ByteSizeLong();
    ahead_.push_back(std::move(command));
  }
  stream.catch_up();
}

bool Session::is_waiting() {
  seat_->last_sign.store(RunSeat::Clock::now(), std::memory_order_relaxed);
  if (call_) read_ahead();
  if (!is_wanted()) return false;
  const auto next = std::ranges::find(ahead_, number_ + 1, &v1::Command::number);
  return next == ahead_.end() || !next->has_stop();
}

void Session::await_return() {
  while (is_waiting() && !call_) registry_.await_news(*seat_);
}

bool Session::try_tell(const v1::Reply& reply) {
  if (!call_ || !call_->stream().can_send()) return false;
  call_->stream().send(Packet(reply));
  return true;
}

}  // namespace seam
