#include "cli/attend.hpp"
#include "cli/commands.hpp"
#include "cli/experiment_arguments.hpp"

namespace seam {
namespace {

struct RunArguments : ExperimentArguments {
  Attendance attendance;
};

int run(RunArguments& arguments) {
  const Experiment experiment = arguments.read();
  RunOptions& options = arguments.options;
  if (!options.after && !options.models.empty())
    throw Error(ErrorKind::input, "--replay is for a run with --after. Remove it.");
  options.overrides = arguments.overrides;
  return arguments.attendance.attend(options, [&] { return run_experiment(experiment, options); });
}

}  // namespace

Subcommand run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  Subcommand command{
      "run", "Steps a hybrid simulation",
      "seam run examples/mr-frame/experiment.toml --record elcentro.AT2 --out first"};
  arguments->add_to(command);
  command.add({
      {"--after", &arguments->options.after, "Starts from the final state of an earlier run",
       "RUN"},
      {"--replay", &arguments->options.models,
       "With --after: vouches that a substructure that can neither revert nor reset is no specimen",
       "NAME"},
      {"--rehearse", &arguments->options.rehearse,
       "Moves no specimen: each laboratory's model answers, and reports what the test will need"},
  });
  arguments->attendance.add_to(command);
  command.run = [arguments] { return run(*arguments); };
  return command;
}

}  // namespace seam
