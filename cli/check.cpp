#include "coordinator/check.hpp"

#include <iostream>

#include "cli/commands.hpp"
#include "cli/experiment_arguments.hpp"

namespace seam {

Subcommand check_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  Subcommand command{"check", "Checks an experiment and its nodes, and moves nothing",
                     "seam check examples/nine-storey-tmd/experiment.toml"};
  arguments->add_to(command);
  command.run = [arguments] {
    check_experiment(arguments->read(), arguments->options, std::cout);
    return 0;
  };
  return command;
}

static const SubcommandEntry entry(check_command());

}  // namespace seam
