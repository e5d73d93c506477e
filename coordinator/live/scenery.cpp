#include "coordinator/live/scenery.hpp"

#include <algorithm>
#include <map>

#include "coordinator/results/columns.hpp"

namespace seam {
namespace {

constexpr std::size_t most_responses = 10;
constexpr std::size_t most_loops = 128;
constexpr std::size_t most_loops_of_specimen = 6;
constexpr std::size_t most_loops_of_model = 3;
constexpr std::size_t most_places = 10'000;

/// With the first and, if there is room for two, the last.
std::vector<std::size_t> spread(const std::vector<std::size_t>& all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<std::size_t> some;
  for (std::size_t i = 0; i < most; ++i)
    some.push_back(all[i * (all.size() - 1) / std::max<std::size_t>(most - 1, 1)]);
  return some;
}

template <typename Test>
std::vector<std::size_t> indices_where(std::size_t count, Test test) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < count; ++i) {
    if (test(i)) indices.push_back(i);
  }
  return indices;
}

/// The DOFs whose motion the experiment's `[output]` asks for by name.
std::vector<std::size_t> dofs_asked_for(const Structure& structure) {
  const Experiment& experiment = structure.experiment();
  if (experiment.output.columns.empty() || !experiment.analysis.is_dynamic()) return {};
  const Columns columns(structure, Stage::dynamics);
  const std::size_t first = columns.leading() + experiment.ground_motions.size();
  std::vector<bool> is_asked(experiment.layout.size());
  for (const std::size_t column : columns.choose(experiment.output.columns)) {
    if (column >= first && column < first + 3 * is_asked.size())
      is_asked[(column - first) / 3] = true;
  }
  return indices_where(is_asked.size(), [&](std::size_t dof) { return is_asked[dof]; });
}

std::vector<std::size_t> choose_responses(const Structure& structure) {
  const Experiment& experiment = structure.experiment();
  const std::vector<Dof>& dofs = experiment.layout.dofs();
  const auto is_shaken = [&](std::size_t i) {
    return std::ranges::count(experiment.ground_motions, dofs[i], &GroundMotion::direction) > 0;
  };
  std::vector<std::size_t> chosen;
  if (dofs.size() > most_responses) {
    chosen = dofs_asked_for(structure);
    if (chosen.empty()) chosen = indices_where(dofs.size(), is_shaken);
  }
  if (chosen.empty()) chosen = indices_where(dofs.size(), [](std::size_t) { return true; });
  return spread(chosen, most_responses);
}

live::GroundTrace trace_of(const GroundMotion& motion, double duration) {
  const Record& record = motion.record;
  const auto count = static_cast<std::int64_t>(
      std::min(duration / record.step + 1.0, static_cast<double>(record.acceleration.size())));
  live::Traces traces(1);
  traces.restart(count);
  for (std::int64_t i = 0; i < count; ++i) {
    traces.put(0, static_cast<double>(i) * record.step, 0.0, record.acceleration[i]);
    traces.advance();
  }
  live::Traces::Excerpt all = traces.read({}, {0});
  all.closed.push_back(all.open.front());
  return {name_of(motion.direction), record.title, std::move(all.closed)};
}

void add_loops(const Assembly& assembly, std::size_t index, Scenery& scenery) {
  const Part& part = assembly.members()[index].part;
  const Description& node = part.substructure->describe();
  if (!node.is_hardware && scenery.loops.size() >= most_loops) return;
  std::vector<live::Track> own;
  for (const Point& point : node.points) {
    for (const Dof dof : point.dofs)
      own.push_back({point.name + " " + name_of(dof), is_rotation(dof), index});
  }
  std::vector<bool> is_moved(own.size());
  for (const auto& entry : part.placement.motion_map.entries()) is_moved[entry.row] = true;
  const std::size_t room =
      std::clamp<std::size_t>(most_loops / assembly.members().size(), 1,
                              node.is_hardware ? most_loops_of_specimen : most_loops_of_model);
  for (const std::size_t dof :
       spread(indices_where(own.size(), [&](std::size_t i) { return is_moved[i]; }), room)) {
    scenery.loops.push_back({index, dof});
    scenery.scene.tracks.push_back(own[dof]);
  }
}

void add_places(const Experiment& experiment, Scenery& scenery) {
  const Layout& layout = experiment.layout;
  const auto has_place = [&](std::size_t point) { return layout.place(point).has_value(); };
  std::map<std::size_t, std::size_t> drawn;
  for (const std::size_t point :
       spread(indices_where(layout.points().size(), has_place), most_places)) {
    drawn[point] = scenery.scene.places.size();
    scenery.scene.places.push_back(*layout.place(point));
    for (const Dof dof : {Dof::ux, Dof::uy, Dof::uz})
      scenery.shape.push_back(layout.find(point, dof).value_or(-1));
  }
  for (std::size_t i = 0; i < experiment.substructures.size(); ++i) {
    const SubstructureEntry& entry = experiment.substructures[i];
    live::Part& part = scenery.scene.parts[i];
    part.stands_on_ground = !entry.is_relative();
    for (const std::size_t point : entry.points) {
      if (drawn.contains(point)) part.places.push_back(drawn[point]);
    }
  }
}

}  // namespace

Scenery::Scenery(const Structure& structure) : responses(choose_responses(structure)) {
  const Experiment& experiment = structure.experiment();
  const Assembly& assembly = structure.assembly();
  scene.duration = experiment.analysis.time(experiment.analysis.steps);
  scene.is_real_time = experiment.analysis.real_time || assembly.describe().is_real_time;
  for (const StaticStage& stage : experiment.stages) scene.static_stages.push_back(stage.name);
  for (const GroundMotion& motion : experiment.ground_motions)
    scene.ground.push_back(trace_of(motion, scene.duration));
  for (const std::size_t dof : responses) {
    scene.tracks.push_back(
        {experiment.layout.label(dof, ' '), is_rotation(experiment.layout.dofs()[dof])});
  }
  for (const Assembly::Member& member : assembly.members()) {
    const Substructure& substructure = *member.part.substructure;
    const Description& node = substructure.describe();
    add_loops(assembly, scene.parts.size(), *this);
    scene.parts.push_back(
        {member.part.name, node.kind, node.is_simulated, node.limits, substructure.link()});
  }
  add_places(experiment, *this);
}

}  // namespace seam
