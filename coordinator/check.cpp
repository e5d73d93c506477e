#include "coordinator/check.hpp"

#include <algorithm>
#include <cmath>

#include "coordinator/iteration/split.hpp"
#include "coordinator/pace.hpp"
#include "coordinator/results/columns.hpp"
#include "coordinator/results/run_folder.hpp"
#include "coordinator/site_check.hpp"
#include "coordinator/stages.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

constexpr std::size_t modes_shown = 10;

/// A table with a row for each source, and a column for each DOF that the structure has.
class BySource {
 public:
  BySource(const Layout& layout, std::string title) : layout_(layout), title_(std::move(title)) {}

  /// Sums the values at all points.
  void add(const std::string& source, const Vector& at_dofs) {
    std::array<double, 6> sums{};
    for (std::size_t i = 0; i < at_dofs.size(); ++i)
      sums[static_cast<int>(layout_.dofs()[i])] += at_dofs[i];
    rows_ += row("  " + source, sums);
    add_scaled(1.0, sums, totals_);
  }

  void note(const std::string& source, std::string_view text) {
    rows_ += fmt::format("  {:<32}{}\n", source, text);
  }

  std::string text() const {
    return "\n" + row(title_, dof_names) + rows_ + row("  total", totals_);
  }

 private:
  template <typename Cell>
  std::string row(const std::string& source, const std::array<Cell, 6>& cells) const {
    std::string text = fmt::format("{:<34}", source);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::ranges::count(layout_.dofs(), static_cast<Dof>(i)) > 0)
        text += fmt::format("{:>14.7}", cells[i]);
    }
    return text + "\n";
  }

  const Layout& layout_;
  std::string title_;
  std::string rows_;
  std::array<double, 6> totals_{};
};

std::string stiffness_source(const Assembly::Member& member) {
  if (member.part.stiffness) return "from the experiment";
  if (member.was_probed) return "probed";
  return member.part.always_probe ? "to be probed by the run" : "declared";
}

std::string list_substructures(const Structure& structure) {
  const Experiment& experiment = structure.experiment();
  std::string text = "\nSubstructures\n";
  for (std::size_t i = 0; i < experiment.substructures.size(); ++i) {
    const SubstructureEntry& entry = experiment.substructures[i];
    const Assembly::Member& member = structure.assembly().members()[i];
    const Description& node = member.part.substructure->describe();
    std::vector<std::string> dofs;
    for (const int dof : member.part.placement.dofs)
      dofs.push_back(experiment.layout.label(dof, ' '));
    text += fmt::format("  {}: {}, {}{}\n", entry.name, node.kind, entry.node.location.text(),
                        node.can_revert ? "" : "; cannot revert");
    text += fmt::format("    attached {} {}\n", entry.is_relative() ? "between" : "to",
                        dofs.empty() ? "nothing" : list_names(dofs));
    text += fmt::format(
        "    stiffness {}, at most {:.6g} on its diagonal\n", stiffness_source(member),
        largest_magnitude(member.in_structure(member.declared.step).stiffness.diagonal()));
    if (!node.inputs.empty())
      text += fmt::format("    inputs: {}\n", list_names(names_of(node.inputs)));
    if (!node.outputs.empty())
      text += fmt::format("    outputs: {}\n", list_names(names_of(node.outputs)));
  }
  return text;
}

/// The matrix's force at each DOF, when all DOFs of that one's kind move together by one unit.
Vector moving_together(const SparseMatrix& matrix, const Layout& layout) {
  Vector sums(layout.size());
  for (const auto& [row, column, value] : matrix.entries()) {
    if (layout.dofs()[row] == layout.dofs()[column]) sums[row] += value;
  }
  return sums;
}

std::string list_masses(const Structure& structure) {
  const Experiment& experiment = structure.experiment();
  BySource table(experiment.layout, "Mass (kg, kg m2)");
  table.add("points", experiment.masses);
  for (const Assembly::Member& member : structure.assembly().members()) {
    const SparseMatrix mass = member.in_structure(member.declared.in_slow_motion()).mass;
    const double own = largest_magnitude(member.part.substructure->describe().own_mass);
    if (!mass.is_zero()) {
      table.add(member.part.name, moving_together(mass, experiment.layout));
    }
    if (own > 0.0) {
      table.note(mass.is_zero() ? member.part.name : "",
                 fmt::format("(it holds {:.7g} kg in all)", own));
    }
  }
  return table.text();
}

std::string list_damping(const Structure& structure) {
  std::string text;
  for (const std::string& account : structure.damping_accounts()) text += "  " + account + "\n";
  for (const Assembly::Member& member : structure.assembly().members()) {
    const SparseMatrix damping = member.in_structure(member.declared.step).damping;
    if (damping.is_zero()) continue;
    text += fmt::format("  {}: its own, at most {:.6g} N s/m on its diagonal\n", member.part.name,
                        largest_magnitude(damping.diagonal()));
  }
  return "\nDamping\n" + (text.empty() ? "  none\n" : text);
}

/// The force of a trial at rest that is never committed, at the structure's DOFs.
Vector force_at_rest(const Structure& structure, const Assembly::Member& member,
                     const Vector3& gravity) {
  Vector inputs;
  structure.inputs().fill(0.0, {}, inputs);
  Command command = member.command;
  command.stage = Stage::statics;
  command.final = false;
  member.part.placement.ground_map.multiply(gravity, command.gravity);
  std::copy_n(inputs.data() + member.first_input, command.inputs.size(), command.inputs.data());
  Vector force(structure.experiment().layout.size());
  on_behalf_of(member.part.name, [&] {
    member.part.substructure->ask(command);
    member.to_structure.multiply(member.part.substructure->answer().force, force);
  });
  return force;
}

std::string list_initial_forces(const Structure& structure) {
  const Experiment& experiment = structure.experiment();
  BySource table(experiment.layout, "Initial force on the points (N)");
  std::optional<Vector3> gravity;
  for (const StaticStage& stage : experiment.stages) {
    if (stage.gravity) {
      gravity = stage.gravity;
      table.add("weight of the points", weight_of_masses(experiment, *gravity));
    }
    if (largest_magnitude(stage.load) > 0.0) table.add("loads of " + stage.name, stage.load);
  }
  for (const Assembly::Member& member : structure.assembly().members()) {
    const Description& node = member.part.substructure->describe();
    if (!node.can_revert) {
      table.note(member.part.name, "(not asked, since it cannot revert)");
      continue;
    }
    Vector push(experiment.layout.size());
    Vector resisting = force_at_rest(structure, member, {});
    add_scaled(-1.0, resisting, push);
    table.add(member.part.name, push);
    if (!gravity || !node.needs_ground_motion) continue;
    add_scaled(-1.0, force_at_rest(structure, member, *gravity), resisting);
    table.add("weight of " + member.part.name, resisting);
  }
  return table.text();
}

std::string list_periods(const Equation& equation) {
  const Matrices& slow = equation.declared.in_slow_motion();
  std::string text =
      "\nPeriods, with the DOFs inside substructures following statically\n"
      "  mode    period (s)   frequency (Hz)   damping (%)   with substructures' own\n";
  int number = 0;
  for (const Mode& mode : lowest_modes(slow.stiffness, equation.mass + slow.mass, modes_shown)) {
    text += fmt::format("  {:>4}", ++number);
    text += mode.frequency == 0.0
                ? "    none: nothing ties this motion to the ground\n"
                : fmt::format("{:>14.5g}{:>17.5g}{:>14.2f}{:>14.2f}\n", mode.period(),
                              1.0 / mode.period(), 100.0 * mode.damping_ratio(equation.damping),
                              100.0 * mode.damping_ratio(equation.damping + slow.damping));
  }
  return text;
}

std::string list_stages(const Experiment& experiment) {
  std::string text = "\nAnalysis\n";
  for (const StaticStage& stage : experiment.stages) {
    text += fmt::format("  static stage {}: {} imposed DOF(s), {} leg(s)\n", stage.name,
                        stage.imposed.size(), stage.legs());
  }
  const Analysis& analysis = experiment.analysis;
  if (!analysis.is_dynamic()) return text;
  for (const auto& [direction, record] : experiment.ground_motions) {
    text += fmt::format("  ground motion in {}: {}, {:g} s, PGA {:.4g} m/s2\n", name_of(direction),
                        record.title, record.duration(), record.peak());
  }
  return text + fmt::format("  {}: {} steps of {:g} s\n", analysis.integrator, analysis.steps,
                            analysis.step);
}

std::string list_step_limits(const Equation& equation) {
  const Matrices& step = equation.declared.step;
  const double limit = explicit_step_limit(step.stiffness, equation.mass + step.mass);
  return fmt::format(
      "\nStep limits\n  explicit-newmark: {}\n  the others: none, while no substructure is stiffer "
      "than it declares\n",
      limit == 0.0        ? "no step is stable, since a DOF has no mass"
      : std::isinf(limit) ? "none"
                          : fmt::format("{:.4g} s", limit));
}

void check_stepping(const Structure& structure, std::ostream& report) {
  const Experiment& experiment = structure.experiment();
  report << list_masses(structure) << list_initial_forces(structure) << list_stages(experiment);
  if (structure.awaits_probing()) {
    report
        << "\nDamping, periods and step limits wait for the stiffness that the run will probe.\n";
  } else {
    report << list_damping(structure) << list_step_limits(structure.equation()) << std::flush;
    const Stages refuses_what_a_run_would(structure);
    report << list_periods(structure.equation());
  }
  const Stage stage = experiment.analysis.is_dynamic() ? Stage::dynamics : Stage::statics;
  Columns(structure, stage).choose(experiment.output.columns);
}

}  // namespace

void check_experiment(const Experiment& experiment, const RunOptions& options,
                      std::ostream& report) {
  auto substructures = open_substructures(
      experiment,
      {new_run_id(), options.load_node, options.embedded, /*measures_round_trips=*/true});
  const SiteCheck sites(experiment, substructures);
  const bool only_iterates = std::ranges::any_of(substructures, &Substructure::batch_solver);
  const auto unstepped = only_iterates ? split_experiment(experiment, substructures).unstepped()
                                       : std::set<std::size_t>{};
  Structure structure(experiment, std::move(substructures), Structure::Probing::must_not_move,
                      unstepped);
  const StepPace refuses_slow_rigs_in_real_time(structure, nullptr, /*is_rehearsal=*/false);
  structure.start(options.allow_extrapolation);
  report << experiment.title << "\n" << list_substructures(structure) << sites.list_sites();
  if (only_iterates) {
    report << list_stages(experiment);
  } else {
    check_stepping(structure, report);
    report << sites.estimate();
  }
  for (const auto& warnings : {structure.stop().warnings, sites.warnings()}) {
    for (const std::string& warning : warnings) report << "\nWarning: " << warning << "\n";
  }
  report << (only_iterates
                 ? "\nA batch solver keeps its mass and periods to itself. The experiment "
                   "is ready for `seam iterate`.\n"
                 : "\nThe experiment is ready to run.\n");
}

}  // namespace seam
