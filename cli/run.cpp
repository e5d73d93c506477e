#include <iostream>

#include "cli/commands.hpp"
#include "cli/experiment_arguments.hpp"
#include "core/interrupt.hpp"

namespace seam {

Subcommand run_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  Subcommand command{
      "run", "Steps a hybrid simulation",
      "seam run examples/mr-frame/experiment.toml --record elcentro.AT2 --out first"};
  arguments->add_to(command);
  command.run = [arguments] {
    const Experiment experiment = arguments->read();
    catch_interrupts();
    const Summary summary = run_experiment(experiment, arguments->options);
    std::cout << to_text(summary);
    return summary.status == Status::completed ? 0 : 1;
  };
  return command;
}

static const SubcommandEntry entry(run_command());

}  // namespace seam
