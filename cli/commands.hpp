#pragma once

#include "cli/command_line.hpp"

namespace seam {

/// The program's commands. Each command's file enters its own.
inline std::vector<Subcommand>& subcommands() {
  static std::vector<Subcommand> all;
  return all;
}

struct SubcommandEntry {
  explicit SubcommandEntry(Subcommand command) { subcommands().push_back(std::move(command)); }
};

}  // namespace seam
