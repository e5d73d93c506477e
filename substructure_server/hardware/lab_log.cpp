#include "substructure_server/hardware/lab_log.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/files/column_names.hpp"
#include "core/files/new_folder.hpp"

namespace seam::lab {
namespace {

std::string header(const std::string& name, std::string_view quantity, std::string_view unit) {
  return fmt::format("{}_{}{}", name, quantity, unit_ending(std::string(unit)));
}

std::vector<std::string> headers_of(const Channels& channels) {
  std::vector<std::string> headers = {"time_s", "step", "moved"};
  for (const Actuator& actuator : channels.actuators) {
    headers.push_back(header(actuator.name, "command", actuator.command_unit()));
  }
  for (const SignalChannel& input : channels.inputs)
    headers.push_back(header(input.name, "command", input.unit));
  for (const Actuator& actuator : channels.actuators) {
    headers.push_back(header(actuator.name, "displacement", actuator.displacement_unit()));
  }
  for (const Actuator& actuator : channels.actuators) {
    headers.push_back(header(actuator.name, "force", actuator.force_unit()));
  }
  for (const SignalChannel& output : channels.outputs)
    headers.push_back(header(output.name, "measured", output.unit));
  return headers;
}

}  // namespace

LabLog::LabLog(const std::filesystem::path& parent, const Channels& channels)
    : LabLog(make_dated_folder(parent, "laboratory"), headers_of(channels)) {}

LabLog::LabLog(std::filesystem::path folder, const std::vector<std::string>& headers)
    : folder_(std::move(folder)),
      events_(folder_ / "events.log"),
      ticks_(folder_ / "ticks.csv", headers),
      writer_(headers.size(), [this](std::span<const double> rows) { ticks_.write_rows(rows); }) {}

void LabLog::tick(double time, std::int64_t step, bool moved, const Target& command,
                  const Reading& reading) {
  double* cell = writer_.next_row();
  *cell++ = time;
  *cell++ = static_cast<double>(step);
  *cell++ = moved ? 1.0 : 0.0;
  for (const Vector* values : {&command.actuators, &command.inputs, &reading.displacement,
                               &reading.force, &reading.outputs}) {
    cell = std::copy(values->begin(), values->end(), cell);
  }
  writer_.publish();
}

void LabLog::event(std::string_view text) {
  const std::lock_guard lock(events_mutex_);
  try {
    events_.append(
        fmt::format("{:%Y-%m-%d %H:%M:%S} {}\n", fmt::localtime(std::time(nullptr)), text));
  } catch (const Error& error) {
    spdlog::error("{}", error.what());  // A full disk must not keep the operator from acting.
  }
}

}  // namespace seam::lab
