// The part of NodeLink that keeps its status true while a run is paused. It never waits, and leaves
// the mending to the next step.

#include <spdlog/spdlog.h>

#include "transport/link.hpp"

namespace seam {
namespace {

constexpr std::chrono::milliseconds roll_call_interval{250};
/// The alarm goes again with the answer, so it need not wait for the deadline.
constexpr double alarming_silence = 2.0;

}  // namespace

void NodeLink::watch_in_pause() {
  if (!call_) return;
  Stream& stream = call_->stream();
  while (!unasked_) {
    stream.listen();
    stream.catch_up();
    v1::Reply reply;
    if (awaits_reply() || !take(stream, reply)) break;
    if (!answers_roll_call(reply)) unasked_ = std::move(reply);
  }
  // Unasked, a node speaks only to end the call.
  if (unasked_ || stream.has_ended()) {
    return raise_alarm(fmt::format("The {} died or was cut off during the pause. {}", name(),
                                   may_reconnect() ? "When the run goes on, it tries to reconnect."
                                                   : "When the run goes on, it will fail."));
  }
  if (!roll_call_) return call_roll();
  if (roll_call_->lasted.seconds() < alarming_silence) return;
  roll_call_->is_overdue = true;
  raise_alarm(
      fmt::format("The {} has fallen silent during the pause: it is frozen or cut off.", name()));
}

// With nothing in it but a number that has come before, it can move nothing.
void NodeLink::call_roll() {
  if (!is_open_ || awaits_reply() || !call_->stream().can_send()) return;
  if (Clock::now() - sent_at_ < roll_call_interval) return;
  v1::Command repeat;
  repeat.set_number(answered_);
  call_->stream().send(Packet(repeat));
  sent_at_ = Clock::now();
  roll_call_ = RollCall{};
}

// The run may have gone on by now. The node still answers this before any later command.
bool NodeLink::answers_roll_call(const v1::Reply& reply) {
  if (!roll_call_ || reply.number() != answered_) return false;
  if (reply.has_holding()) {
    roll_call_->hold_reason = reply.holding().reason();
    return true;
  }
  if (roll_call_->is_overdue || roll_call_->hold_reason != hold_reason_)
    note_holding(roll_call_->hold_reason);
  roll_call_.reset();
  return true;
}

void NodeLink::raise_alarm(const std::string& reason) {
  if (monitor_->view().reason == reason) return;
  spdlog::warn("{}", reason);
  monitor_->set_state(LinkState::lost, reason);
}

}  // namespace seam
