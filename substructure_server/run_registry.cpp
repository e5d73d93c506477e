#include "substructure_server/run_registry.hpp"

#include <algorithm>

namespace seam {

RunRegistry::Seat RunRegistry::seat(const tls::Names& owner, const v1::Open& open) {
  const std::scoped_lock lock(mutex_);
  if (seats_.size() >= limits_.runs) {
    throw LimitReached(LimitReached::other_runs,
                       "It already serves {} runs. Its owner can raise --max-runs.", limits_.runs);
  }
  const std::size_t own =
      std::ranges::count_if(seats_, [&](const RunSeat* seat) { return seat->owner == owner; });
  if (!owner.empty() && own >= limits_.runs_each) {
    throw LimitReached(
        LimitReached::other_runs,
        "It already serves {} runs of this coordinator. Its owner can raise --max-runs-each.", own);
  }
  Seat seat(new RunSeat{owner, open.run_id(), open.process(), open.serial()},
            [this](RunSeat* left) {
              const std::unique_ptr<RunSeat> last_owner(left);
              const std::scoped_lock leaving(mutex_);
              seats_.remove(left);
              has_departure_ = true;
              changed_.notify_all();
            });
  seats_.push_back(seat.get());
  return seat;
}

RunSeat* RunRegistry::find(const tls::Names& owner, const Filter& filter) const {
  const auto found = std::ranges::find_if(
      seats_, [&](const RunSeat* seat) { return seat->owner == owner && filter(*seat); });
  return found == seats_.end() ? nullptr : *found;
}

bool RunRegistry::hand_over(const tls::Names& owner, const v1::Rejoin& rejoin, CallPtr& call) {
  CallPtr never_taken;
  const std::scoped_lock lock(mutex_);
  RunSeat* const seat = find(owner, [&](const RunSeat& run) {
    return !run.is_evicted && run.id == rejoin.run_id() && run.process == rejoin.process() &&
           run.serial == rejoin.serial();
  });
  if (seat == nullptr) return false;
  const RunSeat::Clock::time_point now = RunSeat::Clock::now();
  v1::Reply reply;
  reply.mutable_rejoined()->set_silent_for(
      std::chrono::duration<double>(now - std::min(now, seat->last_sign.load())).count());
  call->stream().send(Packet(reply));
  never_taken = std::exchange(seat->new_call, std::move(call));
  seat->has_new_call = true;
  changed_.notify_all();
  return true;
}

CallPtr RunRegistry::take_call(RunSeat& seat) {
  const std::scoped_lock lock(mutex_);
  seat.has_new_call = false;
  seat.is_parked = false;
  return std::move(seat.new_call);
}

bool RunRegistry::has(const tls::Names& owner, const Filter& filter) const {
  const std::scoped_lock lock(mutex_);
  return find(owner, filter) != nullptr;
}

bool RunRegistry::evict(const tls::Names& owner, const Filter& filter) {
  const std::scoped_lock lock(mutex_);
  RunSeat* const seat =
      find(owner, [&](const RunSeat& run) { return !run.is_evicted && filter(run); });
  if (seat == nullptr) return false;
  seat->is_evicted = true;
  changed_.notify_all();
  return true;
}

bool RunRegistry::await_evicted(const tls::Names& owner) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, wait_slice, [&] {
    return find(owner, [](const RunSeat& run) { return run.is_evicted.load(); }) == nullptr;
  });
}

void RunRegistry::await_news(const RunSeat& seat) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, wait_slice, [&] { return seat.has_new_call || seat.is_evicted; });
}

bool RunRegistry::await_departure(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, time, [&] { return std::exchange(has_departure_, false); });
}

}  // namespace seam
