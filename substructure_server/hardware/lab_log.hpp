#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string_view>

#include "core/files/append_file.hpp"
#include "core/files/background_writer.hpp"
#include "core/files/table_writer.hpp"
#include "substructure_server/hardware/channels.hpp"

namespace seam::lab {

/// The laboratory's own record, in a new folder: ticks.csv with every command and measurement, and
/// events.log with what the operator, the guard and the coordinators did.
class LabLog {
 public:
  /// Throws Error (system).
  LabLog(const std::filesystem::path& parent, const Channels& channels);

  const std::filesystem::path& folder() const { return folder_; }

  /// From one thread at a time. Never waits for the disk, but throws Error (system) once it fails.
  void tick(double time, std::int64_t step, bool moved, const Target& command,
            const Reading& reading);
  /// From any thread.
  void event(std::string_view text);

 private:
  LabLog(std::filesystem::path folder, const std::vector<std::string>& headers);

  std::filesystem::path folder_;
  std::mutex events_mutex_;
  AppendFile events_;
  TableWriter ticks_;
  BackgroundWriter writer_;
};

}  // namespace seam::lab
