#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace seam {

/// Programs that run one after another in a folder, with no shell.
struct SolverCommands {
  std::vector<std::vector<std::string>> list;  ///< Each a program and its arguments.
  double time_limit = 24.0 * 3600.0;           ///< For all of them together.
  std::vector<std::filesystem::path> logs;     ///< What they write beside their standard streams.

  /// What they print goes to command-1.log, command-2.log and so on. Throws Error (numerical) if
  /// one fails or the time is up, and Error (interrupted); none is then left running.
  void run(const std::filesystem::path& folder) const;

  /// The last lines of each log that `run` left, for the end of a message.
  std::string log_endings(const std::filesystem::path& folder) const;
};

}  // namespace seam
