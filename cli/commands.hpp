#pragma once

#include "cli/command_line.hpp"

namespace seam {

// Each is in the file of its name.
Subcommand run_command();
Subcommand check_command();
Subcommand serve_command();
Subcommand iterate_command();
Subcommand resume_command();
Subcommand drive_command();
Subcommand train_command();
Subcommand evaluate_command();
Subcommand simulate_command();
Subcommand inspect_command();

}  // namespace seam
