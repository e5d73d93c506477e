#include "substructure_server/hardware/run_record.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace seam::lab {
namespace {

/// A change of force counts as relaxation above both of these shares.
constexpr double relaxed_share_of_peak = 0.01;
constexpr double noise_share_of_limit = 0.001;
constexpr double shortest_noted_hold = 1.0;

[[noreturn]] void refuse_unknown_run(const LabSettings& settings) {
  if (settings.controller.is_simulated()) {
    throw Error(
        ErrorKind::safety,
        "The simulated specimen lost its state when its process ended, and a new one cannot "
        "stand in for it. Start a new run. To practise resuming, serve the laboratory with "
        "`seam serve`, so that it outlives the coordinator.");
  }
  throw Error(ErrorKind::safety,
              "The laboratory has no record of this run in {}, so it cannot tell how far the "
              "specimen has come. Serve its node from the same folder as before, with the same log "
              "and controller.",
              std::filesystem::absolute(settings.log_folder).string());
}

/// Where an actuator may stand, in the run's terms.
Range places_of(const RunRecord& record, std::size_t i, const LabSettings& settings) {
  const double target = record.target.actuators[i];
  const double from = record.arrival ? target : record.from[i];
  double slack = settings.channels.actuators[i].creep();
  // A continuous drive runs ahead, along a parabola that stays within three increments.
  if (settings.motion.mode == MotionSettings::Mode::continuous && !record.demands.empty())
    slack += 3.0 * std::max(record.demands[i].increment, std::abs(target - record.from[i]));
  return {std::min(from, target) - slack, std::max(from, target) + slack};
}

}  // namespace

bool reconcile(const std::optional<RunRecord>& last, const std::string& run_id,
               std::uint64_t answered, const LabSettings& settings) {
  if (settings.motion.mode == MotionSettings::Mode::real_time)
    throw Error(ErrorKind::safety, "A real-time test cannot be resumed.");
  if (!last || last->run_id != run_id) {
    if (answered == 0) return false;
    if (!last) refuse_unknown_run(settings);
    throw Error(ErrorKind::safety,
                "The last run to move the rig was {}, so the specimen is not as this one left it.",
                last->run_id);
  }
  if (answered == last->commands || answered + 1 == last->commands) return true;
  throw Error(ErrorKind::safety,
              "The rig has taken {} commands of this run, but the journal holds {}. To go on would "
              "{}. {}",
              last->commands, answered,
              answered < last->commands ? "move the specimen twice" : "skip some",
              answered == 0 ? "Start a new run."
                            : "One of the two records has lost its end; restore it from a copy.");
}

void check_place(const RunRecord& record, const Reading& reading, const LabSettings& settings) {
  const Channels& channels = settings.channels;
  for (std::size_t i = 0; !record.was_moved_away && i < channels.actuators.size(); ++i) {
    const double zero = record.datum.zero(channels, i);
    const double place = channels.controlled(reading, i);
    if (places_of(record, i, settings).holds(place - zero)) continue;
    throw Error(ErrorKind::safety,
                "'{0}' is at {1:.6g} {3}, but the run left it at {2:.6g} {3}. The controller was "
                "restarted, or the specimen was moved. If the specimen is fit to go on, bring it "
                "back by the controller's own means, and resume again.",
                channels.actuators[i].name, place, zero + record.target.actuators[i],
                channels.actuators[i].command_unit());
  }
}

void check_repeat(const RunRecord& record, const Target& target, const Channels& channels) {
  for (std::size_t i = 0; i < channels.actuators.size(); ++i) {
    const Actuator& actuator = channels.actuators[i];
    if (std::abs(target.actuators[i] - record.target.actuators[i]) <= actuator.tolerance) continue;
    throw Error(
        ErrorKind::safety,
        "The resumed run sends '{0}' to {1:.6g} {3} at a command that sent it to {2:.6g} {3} "
        "before. The set-up has changed; serve the node file as it was.",
        actuator.name, target.actuators[i], record.target.actuators[i], actuator.command_unit());
  }
}

std::optional<std::string> judge_hold(const RunRecord& record, const Reading& reading,
                                      double seconds, const Channels& channels) {
  const std::string held =
      fmt::format("The run was cut off, and the rig held for {:.0f} s", seconds);
  if (record.was_moved_away) return held + ", in which its operator moved the specimen.";
  if (!record.arrival && seconds < shortest_noted_hold) return std::nullopt;
  if (!record.arrival) return held + " amid a move. Whether the specimen relaxed is not known.";
  for (std::size_t i = 0; i < channels.actuators.size(); ++i) {
    const Actuator& actuator = channels.actuators[i];
    const double before = record.arrival->reading.force[i];
    const double tare = record.datum.tare[i];
    const Range& carried = record.demands[i].force;
    const double peak = std::max(std::abs(carried.least - tare), std::abs(carried.most - tare));
    const double noticed = std::max(relaxed_share_of_peak * peak,
                                    noise_share_of_limit * actuator.limits.force.half_width());
    if (std::abs(reading.force[i] - tare - before) <= noticed) continue;
    return fmt::format("{}. The specimen relaxed: the force of '{}' went from {:.6g} to {:.6g} {}.",
                       held, actuator.name, before, reading.force[i] - tare, actuator.force_unit());
  }
  return std::nullopt;
}

}  // namespace seam::lab
