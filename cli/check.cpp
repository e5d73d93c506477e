#include "coordinator/check.hpp"

#include <algorithm>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/experiment_arguments.hpp"
#include "cli/refuse_given.hpp"
#include "coordinator/results/run_folder.hpp"
#include "coordinator/site_check.hpp"
#include "core/contract/report.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"
#include "surrogate/model.hpp"
#include "transport/health.hpp"
#include "transport/nodes.hpp"

namespace seam {
namespace {

struct CheckArguments {
  ExperimentArguments experiment;
  bool contract = false;
  bool health = false;
  DriveRequest motion;
  std::optional<double> deadline;
  /// Options that only one kind of check would heed.
  std::vector<Argument> for_experiment;
  std::vector<Argument> for_node;
  std::vector<Argument> for_contract;
};

/// Nothing if `target` is a node.
std::optional<Field> read_unless_node(const std::filesystem::path& target) {
  std::error_code unreadable;
  if (!std::filesystem::exists(target, unreadable) && NodeLocation::is_address(target))
    return std::nullopt;
  const bool is_file = std::filesystem::is_regular_file(target, unreadable);
  if (is_file && (is_model_file(target) || is_script(target))) return std::nullopt;
  const Field top = read_experiment_file(target);
  return is_file && top.find("kind") ? std::nullopt : std::optional(top);
}

double positive(std::string_view flag, double seconds) {
  if (seconds > 0.0) return seconds;
  throw Error(ErrorKind::input, "{} is {}; expected seconds above 0.", flag, seconds);
}

int check_node(const CheckArguments& arguments) {
  const std::string name = arguments.experiment.file;
  NodeRequest request{.name = name, .location = NodeLocation::parse(name)};
  request.deadline = positive("--deadline", arguments.deadline.value_or(request.deadline));
  request.links = arguments.experiment.overrides.links;
  if (arguments.health) {
    check_health(request);
    std::cout << name << " is serving.\n";
    return 0;
  }
  DriveRequest motion = arguments.motion;
  motion.step =
      positive("--step", arguments.experiment.overrides.step.value_or(usual_contract_step));
  const RunOpener open = [&](std::size_t count) {
    return open_nodes(std::vector(count, request), {.run_id = new_run_id(),
                                                    .load = load_node,
                                                    .embedded = true,
                                                    .measures_round_trips = true});
  };
  catch_interrupts();
  std::unique_ptr<Substructure> node = std::move(open(1).front());
  const std::string link =
      node->link() ? "\nLink: " + describe_link(node->link()->view()) + "\n" : "";
  const std::string description = describe_node(std::move(node), *motion.step);
  std::cout << name << ": " << description << link << std::flush;
  if (!arguments.contract) return 0;

  const std::vector<Finding> findings = check_contract(open, motion);
  const bool is_kept =
      std::ranges::count(findings, Finding::Verdict::broken, &Finding::verdict) == 0;
  std::cout << (is_kept ? "\nIt keeps the contract\n" : "\nIt breaks the contract\n")
            << describe_findings(findings);
  return is_kept ? 0 : 1;
}

int check(const CheckArguments& arguments) {
  if (!arguments.contract) refuse_given(arguments.for_contract, "needs --contract");
  if (arguments.contract && arguments.health) {
    throw Error(ErrorKind::input, "--health opens no run. Remove it, or --contract.");
  }
  const std::optional<Field> top = read_unless_node(arguments.experiment.file);
  if (!top) {
    refuse_given(arguments.for_experiment, "is for an experiment, and this is a node");
    return check_node(arguments);
  }
  const Experiment experiment = read_experiment(*top, arguments.experiment.overrides);
  refuse_given(arguments.for_node, "is for a node, and this is an experiment");
  catch_interrupts();
  check_experiment(experiment, arguments.experiment.options, std::cout);
  return 0;
}

}  // namespace

Subcommand check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  Subcommand command{"check", "Checks an experiment or a node; only --contract moves anything",
                     "seam check examples/nine-storey-tmd/experiment.toml"};
  arguments->experiment.add_to(command);
  command.arguments.front().help =
      "An experiment's file or folder; or a node file, a model or [SITE@]HOST:PORT";
  std::vector<std::string> for_both =
      names_of(link_arguments(arguments->experiment.overrides.links));
  for_both.emplace_back("--step");
  std::ranges::copy_if(command.arguments, std::back_inserter(arguments->for_experiment),
                       [&](const Argument& argument) {
                         return argument.name.starts_with("--") &&
                                std::ranges::count(for_both, argument.name) == 0;
                       });
  arguments->for_node = {
      {"--contract", &arguments->contract,
       "Moves a node, to tell whether it reverts, resets and plays as it must. Not for hardware"},
      {"--health", &arguments->health,
       "Only asks whether a node is up, which its own bundle may do. Opens no run"},
      {"--deadline", &arguments->deadline, "The longest silence to bear from a node (10)", "S"}};
  arguments->for_contract = {
      {"--amplitude", &arguments->motion.amplitude,
       "How far --contract moves the node (20mm,0.005rad)", "A,..."},
      {"--dof", &arguments->motion.dofs, "A DOF that --contract moves, such as top.ux (all)",
       "DOF"},
      {"--input", &arguments->motion.inputs, "A node's input during --contract", "NAME=VALUE"}};
  command.add(arguments->for_node);
  command.add(arguments->for_contract);
  command.run = [arguments] { return check(*arguments); };
  return command;
}

}  // namespace seam
