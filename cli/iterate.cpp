#include "coordinator/iteration/iterate.hpp"

#include <iostream>

#include "cli/commands.hpp"
#include "cli/experiment_arguments.hpp"
#include "core/interrupt.hpp"

namespace seam {

Subcommand iterate_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  const auto iteration = std::make_shared<IterationOptions>();
  Subcommand command{"iterate", "Solves a hybrid simulation by iterating on whole histories",
                     "seam iterate examples/nine-storey-tmd --record elcentro.AT2 --pga 4"};
  arguments->add_to(command);
  command.add({
      {"--accelerator", &iteration->accelerator, "none is plain iteration", "NAME"},
      {"--tolerance", &iteration->tolerance, "The residual to reach; 0.001 by default", "X"},
      {"--max-runs", &iteration->most_runs, "The most solver runs; 200 by default", "N"},
  });
  command.run = [arguments, iteration] {
    catch_interrupts();
    const Summary summary =
        iterate_experiment(arguments->file, arguments->overrides, arguments->options, *iteration);
    std::cout << to_text(summary);
    return summary.status == Status::completed ? 0 : 1;
  };
  return command;
}

static const SubcommandEntry entry(iterate_command());

}  // namespace seam
