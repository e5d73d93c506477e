#include "core/drive/drive.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/link_arguments.hpp"
#include "cli/node_kinds.hpp"
#include "cli/record_arguments.hpp"
#include "coordinator/results/run_folder.hpp"
#include "core/drive/rehearsal.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "transport/nodes.hpp"

namespace seam {
namespace {

struct DriveArguments {
  std::string node;
  std::optional<std::filesystem::path> out;
  DriveRequest request;
  std::optional<double> deadline;
  bool dry_run = false;
  bool allow_extrapolation = false;
  LinkOptions links;
};

std::unique_ptr<Substructure> open_node(const DriveArguments& arguments) {
  NodeRequest request{.name = arguments.node, .location = NodeLocation::parse(arguments.node)};
  request.links = arguments.links;
  request.deadline = arguments.deadline.value_or(request.deadline);
  if (request.deadline <= 0.0) {
    throw Error(ErrorKind::input, "--deadline is {}; expected seconds above 0.", request.deadline);
  }
  return std::move(
      open_nodes({request}, {.run_id = new_run_id(), .load = load_node, .embedded = true}).front());
}

std::string describe_plan(const DrivePlan& plan) {
  std::string text = fmt::format("{} steps of {:g} s, {:g} s in all.", plan.rows() - 1, plan.step,
                                 static_cast<double>(plan.rows() - 1) * plan.step);
  for (const Axis& axis : plan.axes) {
    if (!axis.is_driven) continue;
    const Waveform& waveform = axis.waveform;
    text += plan.shakes_base
                ? fmt::format("\n  the base along {}: up to {:.4g} m/s2", name_of(axis.dof),
                              largest_magnitude(waveform.value))
                : fmt::format("\n  {0}: up to {2:.4g} {1}, {3:.4g} {1}/s and {4:.4g} {1}/s2",
                              axis.label, is_rotation(axis.dof) ? "rad" : "m",
                              largest_magnitude(waveform.value), largest_magnitude(waveform.rate),
                              largest_magnitude(waveform.second_rate));
  }
  return text;
}

void print_summary(const DriveSummary& summary, const std::filesystem::path& table) {
  const std::size_t width = std::ranges::max(summary.headers, {}, &std::string::size).size();
  fmt::print("{:{}}  {:>12}  {:>12}\n", "column", width, "least", "greatest");
  for (std::size_t i = 0; i < summary.headers.size(); ++i) {
    fmt::print("{:{}}  {:>12.6g}  {:>12.6g}\n", summary.headers[i], width, summary.least[i],
               summary.greatest[i]);
  }
  for (const auto& [name, value] : summary.remarks.figures) fmt::print("{}: {:g}\n", name, value);
  for (const std::string& warning : summary.remarks.warnings) spdlog::warn("{}", warning);
  fmt::print("Wrote {} rows to {}\n", summary.rows, table.string());
}

int drive_node(const DriveArguments& arguments) {
  if (!arguments.out && !arguments.dry_run) {
    throw Error(ErrorKind::input, "Name the table to write with --out, such as --out test.csv.");
  }
  arguments.request.check();
  std::unique_ptr<Substructure> node = open_node(arguments);
  const DrivePlan plan = plan_drive(arguments.request, node->describe());
  if (arguments.dry_run) {
    fmt::print("{}\n", describe_plan(plan));
  } else {
    spdlog::info("{}", describe_plan(plan));
  }
  catch_interrupts();
  rehearse_drive(plan, node, [&] { return open_node(arguments); });
  if (arguments.dry_run) return 0;
  const Setup setup{.step = plan.step, .allow_extrapolation = arguments.allow_extrapolation};
  print_summary(drive(*node, plan, setup, *arguments.out), *arguments.out);
  return 0;
}

std::vector<Argument> history_arguments(DriveRequest& request) {
  return {
      {"--sine", &request.sine, "Sines at these frequencies, such as 0.5,1,2", "HZ,..."},
      {"--sweep", &request.sweep, "A sine that sweeps from one frequency to another", "HZ:HZ"},
      {"--noise", &request.noise, "Random motion within this band, such as 0.1:10", "HZ:HZ"},
      {"--cyclic", &request.cyclic, "A stepped protocol: reversed cycles at each amplitude"},
      {"--table", &request.table, "The displacements, and any inputs, in a table", "FILE"},
      {"--record", &request.record, "Shake the base with a ground motion", "FILE"},
      {"--amplitude", &request.amplitude,
       "Peaks with a unit, played in turn: 5,10,20mm. An acceleration (0.3g) shakes the base",
       "A,..."},
      {"--cycles", &request.cycles, "Cycles at each amplitude (--sine: 5, --cyclic: 2)", "N"},
      {"--period", &request.period, "Seconds for a cycle of --cyclic (4)", "S"},
      {"--duration", &request.duration, "Seconds at each amplitude (--sweep, --noise: 20)", "S"},
      {"--column", &request.column, "The column of --table that holds the motion", "NAME"},
      {"--scale", &request.scale, "Multiply the table's motion or the record", "X"},
      {"--pga", &request.pga, "Scale the record to this peak", "M_S2"},
      {"--dof", &request.dofs,
       "A DOF to move, if there are several: top.ux, ux or all. Repeat it for more", "DOF"},
      {"--input", &request.inputs,
       "Held (voltage=1), in turn (voltage=0,1,2) or at random levels (voltage=0:2)",
       "NAME=VALUES"},
      {"--hold", &request.hold, "Seconds for which a switching input keeps a level", "S"},
      {"--step", &request.step, "The time step (0.001; 0.005 for shaking; a table's own)", "S"},
      {"--seed", &request.seed, "Of noise and of random inputs (1)", "N"},
  };
}

}  // namespace

Subcommand drive_command() {
  const auto arguments = std::make_shared<DriveArguments>();
  Subcommand command{
      .name = "drive",
      .summary = "Imposes a test history on one substructure and writes what it answered",
      .example =
          "seam drive examples/mr-frame/damper.toml --sine 2.5 --amplitude 15mm --input "
          "voltage=1.5 --out sine.csv",
      .arguments = {{"NODE", &arguments->node, "A node file, a model, or HOST:PORT"},
                    {"--out", &arguments->out, "The table to write", "TABLE"}},
      .run = [arguments] { return drive_node(*arguments); }};
  command.add(history_arguments(arguments->request));
  command.add(record_arguments(arguments->request.record_options));
  command.add(
      {{"--dry-run", &arguments->dry_run,
        "Print the test's length and peaks, check them against a rig's limits, and move nothing"},
       {"--deadline", &arguments->deadline, "The longest silence to bear from a remote node (10)",
        "S"},
       {"--allow-extrapolation", &arguments->allow_extrapolation,
        "Let a model answer beyond what it was trained on"}});
  command.add(link_arguments(arguments->links));
  return command;
}

}  // namespace seam
