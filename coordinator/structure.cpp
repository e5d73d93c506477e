#include "coordinator/structure.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "coordinator/placement.hpp"
#include "core/error.hpp"
#include "core/files/matrix_field.hpp"

namespace seam {
namespace {

Probe read_probe(const std::optional<Field>& table, bool can_revert) {
  // A specimen's probe has to stand out from its sensors' noise.
  const double size = can_revert ? 1e-6 : 1e-4;
  Probe probe{size, size};
  if (!table) return probe;
  table->allow_keys({"displacement", "rotation"});
  if (const auto move = table->find("displacement"))
    probe.displacement = move->positive(dimension::length);
  if (const auto turn = table->find("rotation")) probe.rotation = turn->positive();
  return probe;
}

void read_stiffness(const Field& table, Part& part) {
  const Description& node = part.substructure->describe();
  const auto stiffness = table.find("stiffness");
  if (stiffness && stiffness->is_text()) {
    part.always_probe = stiffness->choice(std::vector<std::string>{"declared", "probe"}) == 1;
  } else if (stiffness) {
    const std::vector<Dof> dofs = dofs_of(node.points);
    part.stiffness =
        read_matrix(*stiffness, dofs.size(), dofs.size(), "one for each DOF of the node",
                    [&](int row, int column) {
                      return force_dimension(dofs[row]) / displacement_dimension(dofs[column]);
                    });
  }
  const Probe probe = read_probe(table.find("probe"), node.can_revert);
  if (part.always_probe || node.can_revert) part.probe = probe;
}

void refuse_unsteppable(const Experiment& experiment, const Part& part) {
  if (part.substructure->batch_solver() != nullptr) {
    throw Error(ErrorKind::input,
                "Substructure '{}' is a batch solver, which takes whole histories and cannot be "
                "stepped. Use `seam iterate`.",
                part.name);
  }
  const Analysis& analysis = experiment.analysis;
  if (!analysis.is_dynamic() || !analysis.scheme.iterates) return;
  if (part.substructure->describe().can_revert) return;
  throw Error(ErrorKind::input,
              "The integrator {} iterates, but substructure '{}' cannot take a trial back. Take "
              "alpha-os, kr-alpha or explicit-newmark.",
              analysis.integrator, part.name);
}

void refuse_idle_ground_motion(const Experiment& experiment, const Assembly& assembly) {
  const std::vector<Dof>& dofs = experiment.layout.dofs();
  for (const GroundMotion& motion : experiment.ground_motions) {
    if (assembly.describe().needs_ground_motion) return;
    bool moves_mass = false;
    for (std::size_t i = 0; i < dofs.size(); ++i) {
      moves_mass |= dofs[i] == motion.direction && experiment.masses[i] > 0.0;
    }
    if (moves_mass) continue;
    throw Error(ErrorKind::input,
                "{}: the ground moves in {}, but no point has mass in that direction, so nothing "
                "would respond. Change the direction, or give the points that DOF and a mass.",
                experiment.file.string(), name_of(motion.direction));
  }
}

}  // namespace

Structure::Structure(const Experiment& experiment,
                     std::vector<std::unique_ptr<Substructure>> substructures, Probing probing,
                     std::set<std::size_t> unstepped)
    : experiment_(experiment), unstepped_(std::move(unstepped)) {
  for (const Field& table : experiment.top.items("damping"))
    damping_rules_.emplace_back(table, experiment);
  std::vector<const Description*> nodes;
  for (const auto& substructure : substructures) nodes.push_back(&substructure->describe());
  inputs_ = Inputs(experiment, nodes);
  Vector first_inputs;
  inputs_.fill(0.0, {}, first_inputs);

  std::vector<Part> parts;
  auto next_input = first_inputs.begin();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const SubstructureEntry& entry = experiment.substructures[i];
    Part part{entry.name, std::move(substructures[i]), place(entry, *nodes[i], experiment.layout)};
    if (!unstepped_.contains(i)) refuse_unsteppable(experiment, part);
    read_stiffness(entry.table, part);
    if (probing == Probing::must_not_move && !nodes[i]->can_revert) part.probe.reset();
    if (part.substructure->batch_solver() != nullptr) part.probe.reset();
    if (part.probe)
      part.probe->inputs.assign(next_input, next_input + std::ssize(nodes[i]->inputs));
    next_input += std::ssize(nodes[i]->inputs);
    parts.push_back(std::move(part));
  }
  assembly_ = std::make_unique<Assembly>(experiment.layout.points(), std::move(parts));
  refuse_idle_ground_motion(experiment, *assembly_);
}

Structure::Structure(const Structure& original,
                     std::vector<std::unique_ptr<Substructure>> stand_ins)
    : experiment_(original.experiment_), inputs_(original.inputs_), equation_(original.equation_) {
  std::vector<Part> parts;
  for (std::size_t i = 0; i < stand_ins.size(); ++i) {
    const Part& part = original.assembly().members()[i].part;
    parts.push_back({part.name, std::move(stand_ins[i]), part.placement});
  }
  assembly_ = std::make_unique<Assembly>(experiment_.layout.points(), std::move(parts));
  equation_.structure = assembly_.get();
  equation_.declared = assembly_->start({experiment_.analysis.step});
}

Structure::~Structure() {
  try {
    if (is_running_) stop();
  } catch (const std::exception& error) {
    spdlog::debug("{}", error.what());  // The error that ended the run matters more.
  }
}

void Structure::rehearse() {
  for (const Assembly::Member& member : assembly_->members()) {
    const Description& node = member.part.substructure->describe();
    if (node.can_rehearse || (!node.is_hardware && (node.can_revert || node.can_reset))) continue;
    throw Error(
        ErrorKind::input,
        "Substructure '{}' would really move: its node has no model to rehearse with. Ask its "
        "laboratory for [specimen] model, or put a numerical node in its place with --node.",
        member.part.name);
  }
  is_rehearsal_ = true;
}

void Structure::start(bool allow_extrapolation, const std::string& run_id) {
  is_running_ = true;
  const std::size_t size = experiment_.layout.size();
  // A node is told some step even where there is no dynamic stage to use it.
  const double step = experiment_.analysis.is_dynamic() ? experiment_.analysis.step : 0.01;
  const Setup setup{.step = step,
                    .allow_extrapolation = allow_extrapolation,
                    .rehearsal = is_rehearsal_,
                    .run_id = run_id};
  equation_ = {assembly_.get(), assembly_->start(setup), SparseMatrix::diagonal(experiment_.masses),
               SparseMatrix(size, size)};
  for (std::size_t i = 0; i < experiment_.substructures.size(); ++i) {
    const Assembly::Member& member = assembly_->members()[i];
    const bool is_known = member.declared.step.stiffness.rows() > 0;
    if (is_known || member.part.always_probe || member.part.placement.dofs.empty()) continue;
    if (unstepped_.contains(i)) continue;
    experiment_.substructures[i].table.fail(fmt::format(
        "substructure '{}' declares no stiffness. Give it, no lower than the true one, as "
        "stiffness = [[...]], or let Seam move it a little with stiffness = \"probe\".",
        member.part.name));
  }
  if (awaits_probing()) return;
  for (const DampingRule& rule : damping_rules_) {
    const DampingRule::Result damping = rule.apply(*assembly_, equation_);
    equation_.damping = equation_.damping + damping.matrix;
    damping_accounts_.push_back(damping.account);
  }
}

bool Structure::awaits_probing() const {
  return std::ranges::any_of(assembly_->members(), [](const Assembly::Member& member) {
    return member.part.always_probe && member.declared.step.stiffness.rows() == 0;
  });
}

bool Structure::can_be_resumed() const {
  if (is_rehearsal_) return true;
  for (std::size_t i = 0; i < assembly_->members().size(); ++i) {
    const bool is_started_here = !experiment_.substructures[i].node.location.file.empty();
    if (is_started_here && assembly_->members()[i].part.substructure->describe().is_simulated)
      return false;
  }
  return !experiment_.analysis.real_time && !assembly_->describe().is_real_time;
}

Remarks Structure::stop() {
  is_running_ = false;
  return assembly_->stop();
}

std::vector<std::unique_ptr<Substructure>> open_substructures(const Experiment& experiment,
                                                              const NodeOptions& options) {
  std::vector<NodeRequest> requests;
  for (const SubstructureEntry& entry : experiment.substructures) requests.push_back(entry.node);
  return open_nodes(requests, options);
}

}  // namespace seam
