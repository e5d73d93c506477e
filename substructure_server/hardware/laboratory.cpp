#include "substructure_server/hardware/laboratory.hpp"

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/holding.hpp"

namespace seam::lab {
namespace {

constexpr double watch_interval = 0.25;
constexpr std::chrono::milliseconds holding_interval{50};

/// Ends a move whose caller has gone, which is no fault of the rig's.
struct Abandoned {
  std::exception_ptr cause;
};

}  // namespace

void Laboratory::Run::warn(std::string_view text, std::int64_t at_step) {
  constexpr std::size_t most_warnings = 20;
  if (warnings.size() < most_warnings)
    warnings.push_back(fmt::format("At its command {}: {}", at_step, text));
}

Laboratory::Laboratory(LabSettings settings, ControllerFactory connect, StepTrigger trigger)
    : settings_(std::move(settings)),
      connect_(std::move(connect)),
      trigger_(std::move(trigger)),
      status_{.channels = settings_.channels, .limits = Gauges(settings_).names()} {}

Laboratory::~Laboratory() {
  watch_ = {};
  if (rig_) rig_->halt();
}

/// With `mutex_` held.
void Laboratory::note(const std::string& event) {
  if (log_) log_->event(event);
}

/// With `mutex_` held.
void Laboratory::open_log() {
  if (log_ || settings_.log_folder.empty()) return;
  spdlog::info("The laboratory's log is in {}.",
               log_.emplace(settings_.log_folder, settings_.channels).folder().string());
}

void Laboratory::note_request(const std::string& who, const std::string& request) {
  const std::lock_guard lock(mutex_);
  try {
    open_log();
  } catch (const Error& error) {
    spdlog::error("{}", error.what());  // It must not keep the operator from stopping the rig.
  }
  note(fmt::format("{}: {}", who, request));
}

/// With `rig_mutex_` held.
void Laboratory::publish() {
  const std::optional<Instant> coast_time = rig_->coast_time();
  const std::lock_guard lock(mutex_);
  if (rig_->has_been_ready() || rig_->servo().guard().is_connected())
    status_.reading = rig_->servo().guard().reading();
  status_.step = rig_->servo().step();
  const bool wakes_watch = coast_time && !coast_time_;
  coast_time_ = coast_time;
  if (wakes_watch) changed_.notify_all();
}

void Laboratory::show_nearness(const Vector& nearness) {
  const std::lock_guard lock(mutex_);
  status_.nearness = nearness;
  Vector& greatest = status_.greatest_nearness;
  greatest.resize(status_.limits.size());
  for (std::size_t i = 0; i < nearness.size(); ++i)
    greatest[i] = std::max(greatest[i], nearness[i]);
}

/// With `mutex_` held. Whether a run has moved the rig, and may go on.
bool Laboratory::run_waits() const { return run_ && run_->has_moved && run_->failure.empty(); }

/// With `mutex_` held.
void Laboratory::trip(const std::string& reason, bool can_brake) {
  if (status_.state == State::holding) return;
  status_.state = State::holding;
  status_.reason = reason;
  if (run_ && run_->is_keeping_time && run_->failure.empty()) {
    run_->failure =
        reason +
        (can_brake
             ? " A real-time test cannot pause, so the rig was brought to rest."
             : " Seam could not brake the rig, and its state is unknown. Look to the controller.");
  }
  note("Holding: " + reason);
  if (is_attended_) spdlog::error("HOLDING. {} Type release, end or help.", reason);
}

/// With `rig_mutex_` held. Whatever goes wrong, the rig comes to rest, and holds.
template <typename Action>
void Laboratory::drive_rig(Action action) {
  try {
    action();
    publish();
  } catch (const Abandoned& abandoned) {
    rig_->halt();
    publish();
    std::rethrow_exception(abandoned.cause);
  } catch (const std::exception& error) {
    rig_->halt();
    {
      const std::lock_guard lock(mutex_);
      trip(error.what(), rig_->servo().guard().is_connected());
    }
    publish();
    throw;
  }
}

/// With `rig_mutex_` held.
Reading Laboratory::read_rig() {
  Reading reading;
  holds_seen_ = holds_;
  drive_rig([&] { reading = rig_->servo().average_readings(); });
  return reading;
}

void Laboratory::set_attended(bool is_attended) {
  std::unique_lock lock(mutex_);
  const bool has_come = is_attended && !std::exchange(has_had_operator_, true);
  is_attended_ = is_attended;
  changed_.notify_all();
  lock.unlock();
  if (!has_come) return;
  const std::lock_guard rig_lock(rig_mutex_);
  tell_of_cut_off_run();
}

void Laboratory::arm() {
  if (const Status now = status(); now.state != State::disarmed) {
    throw Error(ErrorKind::input, "The rig is {}.",
                now.state == State::armed ? "armed already" : "holding; release it first");
  }
  const std::lock_guard rig_lock(rig_mutex_);
  if (!rig_) {
    const std::lock_guard lock(mutex_);
    open_log();
    // A simulation that never had an operator is part of a coordinator, and is lost with it.
    if (log_)
      ledger_.write_in(log_->folder(), has_had_operator_ || !settings_.controller.is_simulated());
    rig_.emplace(settings_, connect_, trigger_, log_ ? &*log_ : nullptr);
    rig_->servo().watcher = watcher_;
    rig_->servo().checkpoint = [this] {
      if (const std::lock_guard status_lock(mutex_); rig_->has_been_ready()) {
        status_.reading = rig_->servo().guard().reading();
        status_.step = rig_->servo().step();
      }
      if (holds_ != holds_seen_)
        throw Error(ErrorKind::safety, "The operator has stopped the rig.");
      try {
        report_holding();
      } catch (const Error&) {
        throw Abandoned{std::current_exception()};
      }
    };
    for (std::size_t i = 0; i < status_.channels.actuators.size(); ++i) {
      rig_->servo().guard().limits(i) = status_.channels.actuators[i].limits;
    }
    if (settings_.runs_on_wall_time())
      watch_ = std::jthread([this](const std::stop_token& stop) { keep_watch(stop); });
  }
  holds_seen_ = holds_;
  try {
    rig_->make_ready(/*is_amid_run=*/false);
  } catch (const Abandoned& abandoned) {
    std::rethrow_exception(abandoned.cause);
  }
  publish();
  const std::lock_guard lock(mutex_);
  if (status_.state == State::disarmed) status_.state = State::armed;
  note("Armed.");
  changed_.notify_all();
}

void Laboratory::hold() {
  {
    // Both at once, or a release between them would undo this hold.
    const std::lock_guard lock(mutex_);
    trip("The operator has stopped the rig.", /*can_brake=*/true);
    ++holds_;
  }
  const std::lock_guard rig_lock(rig_mutex_);
  if (!rig_) return;
  rig_->halt();
  publish();
}

void Laboratory::release() {
  std::unique_lock lock(mutex_);
  if (status_.state != State::holding) throw Error(ErrorKind::input, "The rig is not holding.");
  // A hold that comes while this waits for the rig is the later word.
  const std::uint64_t holds_when_asked = holds_;
  const bool is_amid_run = run_waits();
  lock.unlock();
  const std::lock_guard rig_lock(rig_mutex_);
  holds_seen_ = holds_when_asked;
  if (rig_) drive_rig([&] { rig_->make_ready(is_amid_run); });
  lock.lock();
  if (holds_ != holds_seen_) return;
  status_.state = run_waits() ? State::armed : State::disarmed;
  if (run_waits())
    run_->warn(fmt::format("The rig held, and was released. {}", status_.reason), status_.step);
  status_.reason.clear();
  note("Released.");
  changed_.notify_all();
}

void Laboratory::end() {
  {
    const std::lock_guard lock(mutex_);
    if (!run_) throw Error(ErrorKind::input, "There is no run to end.");
    run_->failure = "The laboratory's operator has ended the run.";
    if (!status_.reason.empty()) run_->failure += " " + status_.reason;
    note("The operator has ended the run.");
    changed_.notify_all();
  }
  hold();
}

template <typename Action>
void Laboratory::retreat(const char* what, std::uint64_t holds_when_asked, Action action) {
  const auto refuse_under_way = [&] {
    const std::lock_guard lock(mutex_);
    if (run_ && status_.state == State::armed)
      throw Error(ErrorKind::input, "A run is under way. Hold it first.");
  };
  refuse_under_way();
  const std::lock_guard rig_lock(rig_mutex_);
  refuse_under_way();
  if (!rig_ || !rig_->has_been_ready()) {
    throw Error(ErrorKind::input, "The rig has never been armed, and so has not moved.");
  }
  {
    const std::lock_guard lock(mutex_);
    note(what);
    if (run_ && run_->has_moved)
      run_->warn("The operator moved the specimen, which the results do not show.", status_.step);
  }
  record_retreat();
  holds_seen_ = holds_when_asked;
  drive_rig(action);
}

void Laboratory::return_to_zero(std::optional<std::uint64_t> holds_when_asked) {
  retreat("Returning to zero.", holds_when_asked.value_or(holds()),
          [&] { rig_->return_to_zero(); });
}

void Laboratory::unload(std::optional<std::uint64_t> holds_when_asked) {
  retreat("Unloading.", holds_when_asked.value_or(holds()), [&] { rig_->unload(); });
}

void Laboratory::change_limits(std::size_t actuator, const Limits& limits) {
  const std::unique_lock rig_lock(rig_mutex_, std::chrono::milliseconds(500));
  if (!rig_lock) {
    throw Error(ErrorKind::input,
                "The rig is moving, so the limit has not changed. Try again, or hold it first.");
  }
  if (rig_) rig_->servo().guard().limits(actuator) = limits;
  const std::lock_guard lock(mutex_);
  Actuator& changed = status_.channels.actuators[actuator];
  changed.limits = limits;
  note(fmt::format("The limits of '{}' have changed. {}.", changed.name, describe_limits(changed)));
}

Laboratory::Status Laboratory::status() const {
  const std::lock_guard lock(mutex_);
  Status status = status_;
  status.has_run = run_.has_value();
  if (!run_ || !run_->has_moved) status.step = -1;
  return status;
}

void Laboratory::begin_run(std::string run_id, double step, Vector present) {
  const std::lock_guard lock(mutex_);
  if (run_) throw Error(ErrorKind::safety, "The rig serves one run at a time, and another has it.");
  run_ = {std::move(run_id), step, std::move(present)};
  status_.nearness = status_.greatest_nearness = {};
  note(fmt::format("Run {} has begun.", run_->id));
}

void Laboratory::note_link(bool is_up) {
  const std::lock_guard lock(mutex_);
  note(is_up ? "The coordinator is back." : "The link to the coordinator is down.");
}

bool Laboratory::run_may_go_on() const {
  const std::lock_guard lock(mutex_);
  return run_ && run_->failure.empty();
}

void Laboratory::await_permission() {
  if (settings_.controller.is_simulated() && settings_.simulation.arms_itself &&
      status().state == State::disarmed)
    arm();
  std::unique_lock lock(mutex_);
  for (bool is_first = true;; is_first = false) {
    if (!run_->failure.empty()) throw Error(ErrorKind::safety, "{}", run_->failure);
    if (status_.state == State::armed) return;
    const bool is_holding = status_.state == State::holding;
    if (!is_attended_) {
      throw Error(ErrorKind::safety,
                  "{} Serve the node with `seam serve` in a terminal, where an operator can {} it.",
                  is_holding ? status_.reason : "The rig is not armed.",
                  is_holding ? "release" : "arm");
    }
    if (is_first && !is_holding) {
      spdlog::warn("A run is waiting. Type arm to let it move the rig. {}", status_.notice);
    }
    const std::string reason = is_holding
                                   ? status_.reason + " Only its operator can release or end it."
                                   : "It waits for its operator to arm it.";
    lock.unlock();
    report_holding(reason);
    lock.lock();
    changed_.wait_for(lock, holding_interval, [&] {
      return status_.state == State::armed || !run_->failure.empty() || !is_attended_;
    });
  }
}

const Arrival& Laboratory::move_rig(const Goal& goal, const Command& command, bool is_recorded) {
  const bool is_real_time = settings_.motion.mode == MotionSettings::Mode::real_time;
  const bool is_first_command = !run_->has_moved;
  // A real-time test only records that it has the rig, before it gets under way.
  is_recorded |= is_real_time && !is_first_command;
  while (true) {
    std::unique_lock rig_lock(rig_mutex_, std::defer_lock);
    std::unique_lock lock(mutex_);
    if (status_.state != State::armed || !run_->failure.empty()) {
      lock.unlock();
      await_permission();
      continue;
    }
    // The watch need not wake while this step is under way.
    if (coast_time_)
      coast_time_ =
          after(now(), (run_->is_keeping_time ? run_->step : 0.0) + settings_.controller.tick);
    lock.unlock();
    rig_lock.lock();
    holds_seen_ = holds_;
    lock.lock();
    if (status_.state != State::armed) continue;
    const bool is_first = !std::exchange(run_->has_moved, true);
    run_->is_keeping_time = is_real_time && command.time_step > 0.0;
    lock.unlock();

    const Arrival* arrival = nullptr;
    try {
      drive_rig([&] {
        if (is_first) rig_->begin_run(run_->step, run_->present);
        if (!is_recorded) record_command(goal, is_first_command);
        is_recorded = true;
        arrival = &rig_->step(goal, command);
      });
      if (!is_real_time) record_arrival(*arrival);
      show_nearness(arrival->nearness);
      return *arrival;
    } catch (const std::exception&) {
      if (status().state != State::holding) throw;
      show_nearness(rig_->nearness_of_failed_step());
    }
  }
}

Remarks Laboratory::end_run(const Channels& judged, bool was_cut_off) {
  Remarks remarks;
  if (run_->has_moved) {
    const std::lock_guard rig_lock(rig_mutex_);
    remarks = rig_->end_run();
    for (std::size_t i = 0; i < judged.actuators.size(); ++i) {
      compare_with_limits(judged.actuators[i], rig_->servo().demands[i], remarks);
    }
    publish();
    close_record(was_cut_off);
  }
  const std::lock_guard lock(mutex_);
  if (run_->has_moved && status_.state == State::armed) status_.state = State::disarmed;
  if (run_->has_moved && is_attended_)
    spdlog::info("The run has ended, and the rig stays where it is.");
  remarks.warnings.insert(remarks.warnings.end(), run_->warnings.begin(), run_->warnings.end());
  run_.reset();
  note(was_cut_off ? "The run was cut off." : "The run has ended.");
  return remarks;
}

void Laboratory::look_after_rig() {
  const std::lock_guard rig_lock(rig_mutex_);
  Servo& servo = rig_->servo();
  const std::optional<Instant> coast_time = rig_->coast_time();
  holds_seen_ = holds_;
  try {
    drive_rig([&] {
      if (coast_time) {
        if (now() >= *coast_time) rig_->coast();
      } else if (servo.guard().is_connected() &&
                 seconds_between(servo.due(), now()) >= watch_interval / 2.0) {
        servo.step_to(nullptr);
      }
    });
  } catch (const std::exception&) {
    // The rig holds, and the reason waits for the next step.
  }
}

void Laboratory::keep_watch(const std::stop_token& stop) {
  std::optional<RealTimePriority> priority;
  if (settings_.motion.mode == MotionSettings::Mode::real_time) priority.emplace();
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool is_coasting = coast_time_.has_value();
    changed_.wait_until(lock, stop, coast_time_.value_or(after(now(), watch_interval)),
                        [&] { return coast_time_.has_value() != is_coasting; });
    if (coast_time_ && now() < *coast_time_) continue;
    lock.unlock();
    look_after_rig();
    lock.lock();
  }
}

}  // namespace seam::lab
