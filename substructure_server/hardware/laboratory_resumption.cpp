// The Laboratory's part in a run that is cut off: keeping the ledger, and going on from it.

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "substructure_server/hardware/laboratory.hpp"

namespace seam::lab {
namespace {

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

/// With `rig_mutex_` held.
void Laboratory::record_command(const Goal& goal, bool is_first) {
  RunRecord record = is_first ? RunRecord{run_->id, rig_->datum()} : *ledger_.last();
  ++record.commands;
  record.from = rig_->standing_command();
  record.target = goal.target;
  record.arrival.reset();
  record.time = seconds_since_1970();
  record.was_moved_away = record.was_stopped = false;
  {
    const std::lock_guard lock(mutex_);
    record.warnings = run_->warnings;
    status_.notice.clear();
  }
  ledger_.secure(std::move(record));
}

/// With `rig_mutex_` held.
void Laboratory::record_arrival(const Arrival& arrival) {
  RunRecord record = *ledger_.last();
  record.arrival = arrival;
  record.time = seconds_since_1970();
  record.demands = rig_->servo().demands;
  record.was_moved_away = false;
  {
    const std::lock_guard lock(mutex_);
    record.warnings = run_->warnings;
  }
  ledger_.note(std::move(record));
}

/// With `rig_mutex_` held.
void Laboratory::record_retreat() {
  try {
    std::optional<RunRecord> record = ledger_.last();
    if (!record) return;
    record->was_moved_away = true;
    ledger_.secure(*std::move(record));
  } catch (const Error& error) {
    spdlog::error("{}", error.what());  // It must not keep the operator from unloading.
  }
}

/// With `rig_mutex_` held.
void Laboratory::close_record(bool was_cut_off) {
  if (!ledger_.is_of(run_->id)) return;
  RunRecord record = *ledger_.last();
  record.was_stopped = !was_cut_off;
  ledger_.note(std::move(record));
  tell_of_cut_off_run();
}

/// With `rig_mutex_` held.
void Laboratory::tell_of_cut_off_run() {
  std::string notice;
  try {
    const std::optional<RunRecord>& last = ledger_.last();
    if (!last || last->was_stopped || settings_.motion.mode == MotionSettings::Mode::real_time)
      return;
    notice = fmt::format(
        "Run {} was cut off at its command {}. Arming lets it go on, or lets a new run begin.",
        last->run_id, last->commands - 1);
  } catch (const Error& error) {
    notice = error.what();
  }
  const std::lock_guard lock(mutex_);
  if (is_attended_) spdlog::warn("{}", notice);
  status_.notice = std::move(notice);
}

void Laboratory::resume_run(std::uint64_t answered) {
  std::unique_lock rig_lock(rig_mutex_);
  if (!reconcile(ledger_.last(), run_->id, answered, settings_)) return;
  {
    const std::lock_guard lock(mutex_);
    // Only of a run that was cut off had the operator been told, before arming.
    if (ledger_.last()->was_stopped && status_.state == State::armed)
      status_.state = State::disarmed;
    status_.notice = fmt::format("Run {} asks to go on from its command {}. Arming agrees to that.",
                                 run_->id, answered);
    note(status_.notice);
  }
  rig_lock.unlock();
  await_permission();
  rig_lock.lock();
  try {
    take_up(*ledger_.last(), answered < ledger_.last()->commands);
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    if (status_.state == State::armed) status_.state = State::disarmed;
    note(fmt::format("It cannot go on. {}", error.what()));
    throw;
  }
}

/// With `rig_mutex_` held.
void Laboratory::take_up(const RunRecord& record, bool repeats_last) {
  const Reading reading = read_rig();
  check_place(record, reading, settings_);
  rig_->resume_run(run_->step, record, /*finishes=*/repeats_last && !record.arrival);
  const std::lock_guard lock(mutex_);
  run_->has_moved = true;
  run_->repeats_last = repeats_last;
  run_->warnings = record.warnings;
  status_.step = rig_->servo().step();
  status_.notice.clear();
  const double held = std::max(0.0, seconds_since_1970() - record.time);
  if (const auto warning = judge_hold(record, reading, held, settings_.channels))
    run_->warn(*warning, static_cast<std::int64_t>(record.commands) - 1);
  note("It goes on.");
}

const Arrival& Laboratory::step(const Goal& goal, const Command& command) {
  const bool is_repeat = std::exchange(run_->repeats_last, false);
  if (is_repeat) {
    const std::lock_guard rig_lock(rig_mutex_);
    const RunRecord& record = *ledger_.last();
    check_repeat(record, goal.target, settings_.channels);
    if (record.arrival) return remembered_ = *record.arrival;
  }
  return move_rig(goal, command, /*is_recorded=*/is_repeat);
}

}  // namespace seam::lab
