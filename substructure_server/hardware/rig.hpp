#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "substructure_server/hardware/drive.hpp"
#include "substructure_server/hardware/gauges.hpp"
#include "substructure_server/hardware/run_record.hpp"

namespace seam::lab {

/// Tells cameras and data loggers that the rig has reached a step.
using StepTrigger = std::function<void(std::int64_t step, double time)>;

/// All that is done with the actuators, for runs and for the operator, with no say in whether it
/// may be: that is the Laboratory's. For one thread at a time. Its calls throw as the guard's do,
/// and after one has thrown `halt` must come next.
class Rig {
 public:
  /// `log` may be null, and `trigger` empty. `log` and `settings` must outlive this.
  Rig(const LabSettings& settings, ControllerFactory connect, StepTrigger trigger, LabLog* log);

  Servo& servo() { return servo_; }

  /// Connects if need be, and checks that the rig is within its limits. The first time, it tares.
  /// A rig that was moved by other means is taken as it stands, or refused if `is_amid_run`.
  void make_ready(bool is_amid_run);
  /// Until then, nothing below may be called.
  bool has_been_ready() const { return !datum_.home.empty(); }
  const Datum& datum() const { return datum_; }
  /// The command that stands, in the run's terms.
  Vector standing_command();

  /// Takes the rig's present place for the extensions `present`, from which this run counts; or, if
  /// the last run ended at just those, goes on counting as that one did.
  void begin_run(double step, const Vector& present);
  /// In place of that, for a run that was cut off. If `finishes`, its last command comes again.
  void resume_run(double step, const RunRecord& record, bool finishes);
  /// Goes to a goal and measures, both in the run's terms: from its origin, and with the tare.
  /// After a throw, the same goal may be given again, and no part of the way is gone twice.
  const Arrival& step(const Goal& goal, const Command& command);
  /// After a step has thrown: how near it came to each limit, or would have.
  Vector nearness_of_failed_step();
  Remarks end_run();

  std::optional<Instant> coast_time() const { return drive_ ? drive_->coast_time() : std::nullopt; }
  void coast() { drive_->coast(); }
  void halt();

  /// Slowly, to where it was first made ready, and to no load.
  void return_to_zero();
  /// Slowly, until the load cells read no force.
  void unload();

 private:
  void look();
  void enter_run(double step, const Vector& present, std::int64_t taken);
  void ramp_and_hold();
  template <typename Retreat>
  void retreat(Retreat retreat);

  const LabSettings& settings_;
  Servo servo_;
  Gauges gauges_;
  StepTrigger trigger_;
  Datum datum_;
  Vector last_extensions_;
  std::optional<Target> sent_before_failure_;

  std::unique_ptr<Drive> drive_;
  bool is_drive_at_goal_ = false;
  std::optional<RealTimePriority> priority_;
  Target last_target_;
  Goal goal_;
  Arrival arrival_;
  bool has_stepped_ = false;
  bool is_repeat_ = false;
  bool has_triggered_ = false;
};

}  // namespace seam::lab
