#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "substructure_server/hardware/ledger.hpp"
#include "substructure_server/hardware/rig.hpp"

namespace seam::lab {

/// Decides when the rig may move: only while it is armed, and for one run at a time.
///
///   disarmed --arm--> armed --the run ends--> disarmed
///   any --a trip, or hold--> holding --release--> armed if a run waits, else disarmed
///
/// In a slow test each command is in the ledger, on the disk, before the rig moves. So a run that
/// was cut off can go on, in this process or a later one, once the operator arms the rig again.
///
/// The operator's calls are never reachable from a coordinator. They throw Error if they cannot be
/// done, and may come from any thread. Between steps, a thread of its own watches the limits and
/// the controller, and keeps a moving rig going or brings it to rest.
class Laboratory {
 public:
  enum class State { disarmed, armed, holding };

  struct Status {
    State state = State::disarmed;
    std::string reason;  ///< Why it is holding.
    bool has_run = false;
    std::int64_t step = -1;           ///< Counts the run's commands from 0.
    Channels channels;                ///< With the limits now in force.
    Reading reading;                  ///< Empty until it has been connected.
    std::vector<std::string> limits;  ///< As in the node's description.
    Vector nearness;                  ///< To each of those, at the last step; or empty.
    Vector greatest_nearness;         ///< Since the run began, a step that tripped included.
    std::string notice;               ///< What the operator should know before arming.
  };

  /// Connects to nothing and writes nothing until its operator acts. With no log folder it keeps no
  /// log.
  Laboratory(LabSettings settings, ControllerFactory connect, StepTrigger trigger = {});
  ~Laboratory();

  const LabSettings& settings() const { return settings_; }

  // The operator's.
  /// Without an operator nobody can arm or release, so a run that would wait for one fails.
  void set_attended(bool is_attended);
  void arm();
  void hold();
  void release();
  /// Fails the present run. The rig holds.
  void end();
  /// How often `hold` has been called.
  std::uint64_t holds() const { return holds_; }
  /// Whoever hands these to another thread gives `holds` as of the request, so that a hold which
  /// overtakes that thread stops the move too.
  void return_to_zero(std::optional<std::uint64_t> holds_when_asked = {});
  void unload(std::optional<std::uint64_t> holds_when_asked = {});
  /// Throws Error (input) amid a long move, so that a `hold` does not wait in line behind it.
  void change_limits(std::size_t actuator, const Limits& limits);
  Status status() const;
  /// Puts what someone has asked for into the log.
  void note_request(const std::string& who, const std::string& request);
  /// Call before it is first armed.
  void watch_ticks(TickWatcher watcher) { watcher_ = std::move(watcher); }

  // A run's, from one thread.
  /// Throws Error (safety) while another run has the rig. `present` is as for Rig::begin_run.
  void begin_run(std::string run_id, double step, Vector present);
  /// Next, for a run that was cut off after the answers to `answered` commands. Waits as `step`
  /// does, and moves nothing. Throws Error (safety) if the run cannot go on from where the rig is.
  void resume_run(std::uint64_t answered);
  void note_link(bool is_up);
  /// Whether the run is still wanted here, should its coordinator be away.
  bool run_may_go_on() const;
  /// Waits, with `report_holding`, for as long as the rig is disarmed or holding.
  const Arrival& step(const Goal& goal, const Command& command);
  /// Brings the rig to rest, and leaves it where it is. The remarks compare what the run needed
  /// with the limits of `judged`.
  Remarks end_run(const Channels& judged, bool was_cut_off);

 private:
  struct Run {
    std::string id;
    double step = 0.0;
    Vector present;
    bool has_moved = false;
    bool is_keeping_time = false;  ///< And so cannot wait.
    bool repeats_last = false;     ///< Its next command is the ledger's last.
    std::string failure;
    std::vector<std::string> warnings;

    void warn(std::string_view text, std::int64_t at_step);
  };

  template <typename Action>
  void drive_rig(Action action);
  template <typename Action>
  void retreat(const char* what, std::uint64_t holds_when_asked, Action action);
  void show_nearness(const Vector& nearness);
  Reading read_rig();
  void await_permission();
  const Arrival& move_rig(const Goal& goal, const Command& command, bool is_recorded);
  void record_command(const Goal& goal, bool is_first);
  void record_arrival(const Arrival& arrival);
  void record_retreat();
  void close_record(bool was_cut_off);
  void tell_of_cut_off_run();
  void take_up(const RunRecord& record, bool repeats_last);
  bool run_waits() const;
  void trip(const std::string& reason, bool can_brake);
  void open_log();
  void note(const std::string& event);
  void publish();
  void keep_watch(const std::stop_token& stop);
  void look_after_rig();

  LabSettings settings_;
  ControllerFactory connect_;
  StepTrigger trigger_;
  TickWatcher watcher_;

  std::optional<LabLog> log_;

  // Whoever holds this moves the rig. Take it before the other.
  std::timed_mutex rig_mutex_;
  std::optional<Rig> rig_;
  Ledger ledger_{settings_};
  Arrival remembered_;
  std::uint64_t holds_seen_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Status status_;
  std::optional<Run> run_;
  bool is_attended_ = false;
  bool has_had_operator_ = false;
  std::optional<Instant> coast_time_;
  std::atomic<std::uint64_t> holds_ = 0;  // A move ends when this changes.

  std::jthread watch_;
};

}  // namespace seam::lab
