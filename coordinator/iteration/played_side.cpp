#include "coordinator/iteration/played_side.hpp"

#include <future>

#include "coordinator/iteration/solution.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/history.hpp"

namespace seam {
namespace {

/// A force below this share of the largest is judged as if it were that large: it may be rounding.
constexpr double negligible_force = 1e-6;

void append(std::span<const double> row, Vector& rows) {
  rows.insert(rows.end(), row.begin(), row.end());
}

/// Collects what the played substructures are told, and the force that stood in for theirs.
struct Listener final : Observer {
  Listener(Pass& pass, std::map<std::size_t, History>& histories)
      : pass(pass), histories(histories) {}

  void observe(const Step& step) override {
    auto trace = pass.begin();
    for (auto& [index, history] : histories) {
      const Assembly::Member& member = step.assembly.members()[index];
      const Command& command = member.command;
      append(command.ground_acceleration, history.ground_acceleration);
      append(command.inputs, history.inputs);
      for (std::size_t dof = 0; dof < member.answer->force.size(); ++dof, ++trace) {
        trace->applied[step.number] = member.answer->force[dof];
        for (const auto quantity : motion_quantities)
          (trace->motion.*quantity)[step.number] = (command.motion.*quantity)[dof];
      }
    }
  }

  Pass& pass;
  std::map<std::size_t, History>& histories;
};

/// The motion of `traces`, row after row.
Motion rows_of(std::span<const Trace> traces) {
  Motion rows = Motion::at_rest(traces.empty() ? 0 : traces.size() * traces.front().applied.size());
  for (const auto quantity : motion_quantities) {
    for (std::size_t dof = 0; dof < traces.size(); ++dof) {
      const Vector& values = traces[dof].motion.*quantity;
      for (std::size_t step = 0; step < values.size(); ++step)
        (rows.*quantity)[step * traces.size() + dof] = values[step];
    }
  }
  return rows;
}

}  // namespace

PlayedSide::PlayedSide(const Structure& structure, const Split& split, const Prelude& prelude)
    : structure_(structure), split_(split), prelude_(prelude) {
  for (std::size_t i = 0; i < split.played.size(); ++i) {
    const Part& part = structure.assembly().members()[split.played[i]].part;
    for (const Dof dof : dofs_of(part.substructure->describe().points))
      groups_.push_back(2 * i + (is_rotation(dof) ? 1 : 0));
  }
}

// A history that starts at its first row would reset the substructure, so that row is a trial.
Played PlayedSide::play_one(std::size_t index) const {
  Substructure& substructure = *structure_.assembly().members()[index].part.substructure;
  if (prelude_.steps().empty()) return substructure.play(histories_.at(index));
  prelude_.lead(index);
  History history = histories_.at(index);
  Command first;
  fill_command(history, 0, first);
  substructure.ask(first);
  const Answer answer = substructure.answer();
  substructure.commit(first.motion);

  const std::size_t steps = history.steps();
  auto& [u, v, a] = history.motion;
  for (Vector* rows : {&u, &v, &a, &history.ground_acceleration, &history.inputs})
    rows->erase(rows->begin(), rows->begin() + static_cast<std::ptrdiff_t>(rows->size() / steps));
  history.first_step = 1;
  Played played = substructure.play(history);
  played.force.insert(played.force.begin(), answer.force.begin(), answer.force.end());
  played.outputs.insert(played.outputs.begin(), answer.outputs.begin(), answer.outputs.end());
  return played;
}

// Substructures that share a node share its stream, and so take turns.
std::map<std::size_t, Played> PlayedSide::play_all() const {
  std::map<std::string, std::vector<std::size_t>> nodes;
  std::map<std::size_t, Played> answers;
  for (const std::size_t index : split_.played) {
    const NodeLocation& node = structure_.experiment().substructures[index].node.location;
    nodes[node.file.empty() ? node.text() : std::filesystem::weakly_canonical(node.file).string()]
        .push_back(index);
    answers[index] = {};
  }
  const auto play_node = [&](const std::vector<std::size_t>& indices) {
    for (const std::size_t index : indices) {
      const Part& part = structure_.assembly().members()[index].part;
      on_behalf_of(part.name, [&] {
        const Played& played = answers.at(index) = play_one(index);
        if (all_finite(played.force) && all_finite(played.outputs)) return;
        throw Error(ErrorKind::numerical, "It answered NaN or infinity.");
      });
    }
  };
  std::vector<std::future<void>> playing;
  for (const auto& node : nodes)
    playing.push_back(std::async(std::launch::async, play_node, node.second));
  for (std::future<void>& node : playing) node.get();
  return answers;
}

std::size_t PlayedSide::own_dofs(std::size_t index) const {
  return structure_.assembly().members()[index].from_structure.rows();
}

Pass PlayedSide::listen(const std::optional<std::filesystem::path>& solution,
                        std::vector<Observer*> watchers) {
  const Analysis& analysis = structure_.experiment().analysis;
  const auto steps = static_cast<std::size_t>(analysis.steps + 1);
  Pass pass(dofs());
  for (Trace& trace : pass) trace = {Vector(steps), Motion::at_rest(steps)};
  for (const std::size_t index : split_.played) {
    histories_[index] = {.step = analysis.step};
    histories_[index].ground_acceleration.reserve(3 * steps);
  }
  Listener listener(pass, histories_);
  watchers.push_back(&listener);
  Replay(solution, structure_, prelude_, {}).run_dynamics(watchers);
  return pass;
}

std::map<std::size_t, Played> PlayedSide::play(const Pass& pass, bool provisional) {
  std::size_t first = 0;
  for (auto& [index, history] : histories_) {
    history.motion = rows_of(std::span(pass).subspan(first, own_dofs(index)));
    history.provisional = provisional;
    first += own_dofs(index);
  }
  std::map<std::size_t, Played> answers = play_all();
  for (auto& entry : histories_) entry.second.motion = {};
  return answers;
}

void PlayedSide::answer(Pass& pass) {
  const std::map<std::size_t, Played> answers = play(pass, /*provisional=*/true);
  auto trace = pass.begin();
  for (const auto& [index, played] : answers) {
    for (std::size_t dof = 0; dof < own_dofs(index); ++dof)
      (trace++)->answered = column_of(played.force, own_dofs(index), dof);
  }
}

std::vector<Vector> PlayedSide::ground() const {
  const Experiment& experiment = structure_.experiment();
  std::vector<Vector> axes;
  for (const GroundMotion& motion : experiment.ground_motions) {
    Vector& values = axes.emplace_back(experiment.analysis.steps + 1);
    for (std::int64_t step = 0; step <= experiment.analysis.steps; ++step)
      values[step] = motion.record.at(experiment.analysis.time(step));
  }
  return axes;
}

std::vector<Twin> PlayedSide::twins(const std::vector<Vector>& ground) const {
  const Experiment& experiment = structure_.experiment();
  std::vector<Twin> twins;
  for (const std::size_t index : split_.played) {
    const Assembly::Member& member = structure_.assembly().members()[index];
    const Description& description = member.part.substructure->describe();
    std::vector<Vector> felt;
    for (const Dof dof : dofs_of(description.points)) {
      Vector& sum = felt.emplace_back();
      if (!description.needs_ground_motion || is_rotation(dof)) continue;
      sum.resize(experiment.analysis.steps + 1);
      for (std::size_t i = 0; i < ground.size(); ++i) {
        Vector3 unit{};
        Vector3 own{};
        unit[axis_of(experiment.ground_motions[i].direction)] = 1.0;
        member.part.placement.ground_map.multiply(unit, own);
        add_scaled(own[axis_of(dof)], ground[i], sum);
      }
    }
    twins.emplace_back(member.declared, std::move(felt), experiment.analysis.step);
  }
  return twins;
}

Vector PlayedSide::work() const {
  Vector work;
  for (const std::size_t index : split_.played) {
    const Placement& placement = structure_.assembly().members()[index].part.placement;
    const Vector moved = (placement.motion_map * placement.motion_map.transposed()).diagonal();
    const Vector pushed = (placement.motion_map * placement.force_map).diagonal();
    for (std::size_t dof = 0; dof < moved.size(); ++dof)
      work.push_back(moved[dof] > 0.0 ? pushed[dof] / moved[dof] : 0.0);
  }
  return work;
}

double PlayedSide::residual(const Pass& pass) const {
  Vector misfits(2 * split_.played.size());
  Vector sizes(misfits.size());
  for (std::size_t dof = 0; dof < pass.size(); ++dof) {
    Vector misfit = pass[dof].answered;
    add_scaled(-1.0, pass[dof].applied, misfit);
    misfits[groups_[dof]] += dot(misfit, misfit);
    sizes[groups_[dof]] += dot(pass[dof].answered, pass[dof].answered);
  }
  const double least_size = negligible_force * negligible_force * largest_magnitude(sizes);
  double worst = 0.0;
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (misfits[group] == 0.0) continue;
    const double share = misfits[group] / std::max(sizes[group], least_size);
    if (!(share <= worst)) worst = std::isnan(share) ? HUGE_VAL : share;
  }
  return std::sqrt(worst);
}

}  // namespace seam
