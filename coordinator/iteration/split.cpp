#include "coordinator/iteration/split.hpp"

#include <algorithm>

#include "core/dynamics/vectors.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

/// Whole histories are held in memory: some 400 bytes for each of these.
constexpr double most_played_values = 1e8;

void refuse_what_a_batch_solver_holds(const Experiment& experiment, const std::string& name) {
  const auto fail = [&](const Field& field, std::string_view what) {
    field.fail(
        fmt::format("the batch solver '{}' holds its own {}. Put it in the solver's input, "
                    "and remove it here.",
                    name, what));
  };
  for (std::size_t dof = 0; dof < experiment.masses.size(); ++dof) {
    if (experiment.masses[dof] == 0.0) continue;
    fail(experiment.top, fmt::format("mass, but {} has {:g} too", experiment.layout.label(dof, '.'),
                                     experiment.masses[dof]));
  }
  for (const Field& damping : experiment.top.items("damping")) fail(damping, "damping");
  for (const Field& stage : experiment.top.items("stage")) fail(stage, "static steps");
  if (largest_magnitude(experiment.initial_displacement) > 0.0 ||
      largest_magnitude(experiment.initial_velocity) > 0.0) {
    throw Error(ErrorKind::input,
                "{}: the batch solver '{}' starts from rest. Remove the points' initial "
                "displacements and velocities.",
                experiment.file.string(), name);
  }
}

std::vector<std::size_t> structure_of(const Experiment& experiment, const Split& split) {
  const std::vector<std::size_t>& named = experiment.iteration.structure;
  const std::vector<std::string> names = names_of(experiment.substructures);
  if (!split.batch_solver) {
    if (!named.empty()) return named;
    throw Error(ErrorKind::input,
                "{} does not say which substructures make up the structure. Add an [iteration] "
                "table with structure = [\"NAME\"], naming some of {}; the rest are played.",
                experiment.file.string(), list_names(names));
  }
  const std::size_t solver = *split.batch_solver;
  if (!named.empty() && named != std::vector{solver}) {
    experiment.top.at("iteration")
        .at("structure")
        .reject(fmt::format("the batch solver '{}' alone, since it cannot be stepped or played",
                            names[solver]));
  }
  refuse_what_a_batch_solver_holds(experiment, names[solver]);
  return {solver};
}

/// By the mass that it declares, or by trials at rest, since it may hold loads that are not masses.
bool has_weight(const Structure& structure, const Assembly::Member& member,
                const Vector3& gravity) {
  Substructure& substructure = *member.part.substructure;
  const Description& description = substructure.describe();
  Vector3 own_gravity{};
  member.part.placement.ground_map.multiply(gravity, own_gravity);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (description.own_mass[axis] * own_gravity[axis] != 0.0) return true;
  }
  if (!description.can_revert) return false;
  Vector inputs;
  structure.inputs().fill(0.0, {}, inputs);
  const double* own_inputs = inputs.data() + member.first_input;
  const auto force_under = [&](const Vector3& acting) {
    const Command command{.stage = Stage::statics,
                          .motion = Motion::at_rest(member.from_structure.rows()),
                          .gravity = acting,
                          .inputs = Vector(own_inputs, own_inputs + description.inputs.size()),
                          .final = false};
    substructure.ask(command);
    return substructure.answer().force;
  };
  return force_under({}) != force_under(own_gravity);
}

}  // namespace

bool Split::is_played(std::size_t substructure) const {
  return std::ranges::binary_search(played, substructure);
}

std::set<std::size_t> Split::unstepped() const {
  std::set<std::size_t> all(played.begin(), played.end());
  if (batch_solver) all.insert(*batch_solver);
  return all;
}

Split split_experiment(const Experiment& experiment,
                       const std::vector<std::unique_ptr<Substructure>>& substructures) {
  if (!experiment.analysis.is_dynamic()) {
    throw Error(ErrorKind::input,
                "{} has static stages alone, and so no history to iterate. Use `seam run`.",
                experiment.file.string());
  }
  Split split;
  for (std::size_t i = 0; i < substructures.size(); ++i) {
    const SubstructureEntry& entry = experiment.substructures[i];
    if (substructures[i]->batch_solver() != nullptr) {
      if (split.batch_solver) entry.table.fail("a second batch solver; iteration takes one.");
      split.batch_solver = i;
    } else if (!substructures[i]->describe().can_reset) {
      entry.table.fail(fmt::format(
          "substructure '{}' cannot be reset to rest, and each pass would start it anew. Use `seam "
          "run`, or iterate with a model that is trained on it.",
          entry.name));
    }
  }
  const std::vector<std::size_t> structure = structure_of(experiment, split);
  std::size_t played_dofs = 0;
  for (std::size_t i = 0; i < substructures.size(); ++i) {
    if (std::ranges::count(structure, i) > 0) continue;
    split.played.push_back(i);
    played_dofs += dofs_of(substructures[i]->describe().points).size();
  }
  if (played_dofs == 0) {
    throw Error(ErrorKind::input,
                "{}: no substructure is left to answer the structure with a force, so there is "
                "nothing to iterate. Leave one out of the structure, or use `seam run`.",
                experiment.file.string());
  }
  const std::int64_t steps = experiment.analysis.steps;
  if (static_cast<double>(steps) * static_cast<double>(played_dofs) > most_played_values) {
    throw Error(ErrorKind::input,
                "{} steps at {} played DOF(s) are over the {:g} values that a pass may hold. Take "
                "a larger step or a shorter duration.",
                steps, played_dofs, most_played_values);
  }
  return split;
}

void refuse_weight_of_played(const Structure& structure, const Split& split) {
  for (const StaticStage& stage : structure.experiment().stages) {
    for (const std::size_t index : split.played) {
      const Assembly::Member& member = structure.assembly().members()[index];
      if (!stage.gravity || !has_weight(structure, member, *stage.gravity)) continue;
      structure.experiment().substructures[index].table.fail(fmt::format(
          "substructure '{}' has weight, but a played history carries no gravity. Make it part of "
          "the structure, or use `seam run`.",
          member.part.name));
    }
  }
}

void refuse_inputs_from_played(const Structure& structure, const Split& split) {
  const Description& whole = structure.assembly().describe();
  const std::vector<Inputs::Source>& sources = structure.inputs().sources();
  for (std::size_t input = 0; input < sources.size(); ++input) {
    const std::optional<std::size_t> output = sources[input].output;
    if (!output) continue;
    if (!structure.experiment().stages.empty()) {
      throw Error(ErrorKind::input,
                  "{}: the input {} follows an output, which iteration does not carry over from a "
                  "static stage. Use `seam run`.",
                  structure.experiment().file.string(), whole.inputs[input].name);
    }
    for (const std::size_t index : split.played) {
      const Assembly::Member& member = structure.assembly().members()[index];
      const std::size_t outputs = member.part.substructure->describe().outputs.size();
      if (*output < member.first_output || *output >= member.first_output + outputs) continue;
      throw Error(ErrorKind::input,
                  "{}: the input {} follows {}, but '{}' is played, and answers only after the "
                  "whole history. Make it part of the structure, or use `seam run`.",
                  structure.experiment().file.string(), whole.inputs[input].name,
                  whole.outputs[*output].name, member.part.name);
    }
  }
}

}  // namespace seam
