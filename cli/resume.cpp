#include <iostream>

#include "cli/commands.hpp"
#include "cli/node_kinds.hpp"
#include "coordinator/iteration/iterate.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace seam {

Subcommand resume_command() {
  const auto folder = std::make_shared<std::filesystem::path>();
  const auto changes = std::make_shared<IterationChanges>();
  Subcommand command{"resume", "Continues an interrupted iteration", "seam resume runs/first"};
  command.add({
      {"RUN", folder.get(), "The run's folder"},
      {"--max-runs", &changes->most_runs, "The most solver runs of an iteration, in all", "N"},
      {"--allow-extrapolation", &changes->allow_extrapolation,
       "Accepts a surrogate's answers from beyond its trained range, and marks the results"},
  });
  command.run = [folder, changes] {
    if (!holds_iteration(*folder)) {
      throw Error(ErrorKind::input,
                  "{} holds no iteration. Give the folder that `seam iterate` made.",
                  folder->string());
    }
    catch_interrupts();
    const Summary summary = resume_iteration(*folder, load_node, *changes);
    std::cout << to_text(summary);
    return summary.status == Status::completed ? 0 : 1;
  };
  return command;
}

}  // namespace seam
