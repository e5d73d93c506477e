#include "core/drive/rehearsal.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/history.hpp"
#include "core/retrace.hpp"

namespace seam {
namespace {

constexpr std::size_t rows_a_batch = 4096;

void step_through(Substructure& rig, const DrivePlan& plan) {
  for (std::size_t first = 0; first < plan.rows(); first += rows_a_batch) {
    const History history = plan.slice(first, std::min(rows_a_batch, plan.rows() - first));
    std::vector<Command> commands(history.steps());
    std::vector<PastStep> steps;
    for (Command& command : commands) {
      fill_command(history, steps.size(), command);
      steps.push_back({&command, &command.motion});
    }
    retrace(rig, steps, [](std::size_t, const Answer&) {});
  }
}

/// A laboratory warns, for each limit that is passed, "The stroke of 'ram' reaches ...".
bool tells_of_motion(const std::string& warning, bool is_real_time) {
  // A slow ramp keeps within its velocity by itself.
  return warning.starts_with("The stroke of ") || warning.starts_with("The increment of ") ||
         (warning.starts_with("The velocity of ") && is_real_time);
}

/// Returns false if the specimen's model has failed, so that the rest of the plan is unchecked.
bool rehearse(std::unique_ptr<Substructure> rig, const DrivePlan& plan, bool motion_alone) {
  try {
    rig->start({.step = plan.step,
                .allow_extrapolation = true,
                .rehearsal = true,
                .motion_alone = motion_alone});
    step_through(*rig, plan);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted || error.kind() == ErrorKind::connection) throw;
    rig->stop();
    if (motion_alone) {
      throw Error(ErrorKind::input, "The rig would refuse this history, so nothing has moved. {}",
                  error.what());
    }
    spdlog::warn("The history could not be rehearsed with the specimen's model. {}", error.what());
    return false;
  }
  for (const std::string& warning : rig->stop().warnings) {
    if (tells_of_motion(warning, rig->describe().is_real_time)) {
      throw Error(ErrorKind::input,
                  "This history would pass a limit of the rig, so nothing has moved. {} Take a "
                  "smaller motion or step. If the rig stands off its zero, give that as "
                  "[simulation] position in its node file.",
                  warning);
    }
    spdlog::warn("In rehearsal: {}", warning);
  }
  return true;
}

}  // namespace

void rehearse_drive(const DrivePlan& plan, std::unique_ptr<Substructure>& node,
                    const SubstructureFactory& open) {
  const auto passes_rehearsal = [&](bool motion_alone) {
    const bool has_passed = rehearse(std::move(node), plan, motion_alone);
    node = open();
    return has_passed;
  };
  if (node->describe().can_rehearse && passes_rehearsal(/*motion_alone=*/false)) return;
  if (node->describe().can_rehearse_motion) passes_rehearsal(/*motion_alone=*/true);
}

}  // namespace seam
