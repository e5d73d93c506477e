#include "coordinator/results/columns.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "core/error.hpp"
#include "core/files/column_names.hpp"
#include "core/names.hpp"

namespace seam {

Columns::Columns(const Structure& structure, Stage stage) : stage_(stage) {
  const Experiment& experiment = structure.experiment();
  name_motion(experiment);
  if (stage == Stage::statics) name_reactions(experiment);
  name_substructures(experiment.layout, structure.assembly());
  names_.shrink_to_fit();
  std::vector<std::string_view> sorted(names_.begin(), names_.end());
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
    throw Error(
        ErrorKind::input,
        "{}: two columns of the results would be named {}. Rename a point or a substructure.",
        experiment.file.string(), *twin);
  }
}

void Columns::name_motion(const Experiment& experiment) {
  if (stage_ == Stage::statics) {
    names_ = {"stage", "step"};
  } else {
    names_ = {"time_s"};
    for (const GroundMotion& motion : experiment.ground_motions) {
      ground_axes_.push_back(axis_of(motion.direction));
      names_.push_back(fmt::format("ground_motion_{}_m_s2", name_of(motion.direction)));
    }
  }
  for (std::size_t i = 0; i < experiment.layout.size(); ++i) {
    const std::string label = experiment.layout.label(i, '_');
    const auto endings = motion_endings(experiment.layout.dofs()[i]);
    for (const std::string& ending : std::span(endings).first(stage_ == Stage::statics ? 1 : 3)) {
      names_.push_back(label + ending);
    }
  }
}

void Columns::name_reactions(const Experiment& experiment) {
  for (const StaticStage& stage : experiment.stages) {
    for (const StaticStage::Imposed& imposed : stage.imposed) {
      if (std::ranges::count(reaction_dofs_, imposed.dof) > 0) continue;
      reaction_dofs_.push_back(imposed.dof);
      names_.push_back(experiment.layout.label(imposed.dof, '_') + "_imposing" +
                       force_ending(experiment.layout.dofs()[imposed.dof]));
    }
  }
}

void Columns::name_substructures(const Layout& layout, const Assembly& assembly) {
  for (const Assembly::Member& member : assembly.members()) {
    for (const int dof : member.part.placement.dofs) {
      names_.push_back(member.part.name + "_" + layout.label(dof, '_') +
                       force_ending(layout.dofs()[dof]));
    }
  }
  for (const Assembly::Member& member : assembly.members()) {
    const Description& node = member.part.substructure->describe();
    if (!node.measures_motion) continue;
    measuring_.push_back(&member - assembly.members().data());
    for (const Point& point : node.points) {
      for (const Dof dof : point.dofs) {
        for (const char* which : {"commanded", "measured"}) {
          names_.push_back(fmt::format("{}_{}_{}_{}_{}", member.part.name, point.name, name_of(dof),
                                       which, si_suffix(displacement_dimension(dof))));
        }
      }
    }
  }
  for (const Assembly::Member& member : assembly.members()) {
    for (const Signal& input : member.part.substructure->describe().inputs) {
      names_.push_back(member.part.name + "_" + input.name + "_input" + unit_ending(input.unit));
    }
  }
  for (const Assembly::Member& member : assembly.members()) {
    for (const Signal& output : member.part.substructure->describe().outputs) {
      names_.push_back(member.part.name + "_" + output.name + unit_ending(output.unit));
    }
  }
}

void Columns::fill(const Step& step, std::span<double> row) const {
  const State& state = step.state;
  const Motion& motion = state.motion;
  double* cell = row.data();
  if (stage_ == Stage::statics) {
    *cell++ = step.stage;
    *cell++ = static_cast<double>(step.number);
    for (const double displacement : motion.displacement) *cell++ = displacement;
    for (const int dof : reaction_dofs_) *cell++ = state.restoring_force[dof] - state.load[dof];
  } else {
    *cell++ = step.loading.command.time;
    for (const std::size_t axis : ground_axes_)
      *cell++ = step.loading.command.ground_acceleration[axis];
    for (std::size_t i = 0; i < motion.displacement.size(); ++i) {
      *cell++ = motion.displacement[i];
      *cell++ = motion.velocity[i];
      *cell++ = motion.acceleration[i];
    }
  }
  for (const double force : step.assembly.attached_forces()) *cell++ = force;
  for (const std::size_t index : measuring_) {
    const Assembly::Member& member = step.assembly.members()[index];
    for (std::size_t i = 0; i < member.answer->force.size(); ++i) {
      *cell++ = member.command.motion.displacement[i];
      *cell++ = member.answer->measured.displacement[i];
    }
  }
  for (const double input : step.loading.command.inputs) *cell++ = input;
  for (const double output : step.assembly.outputs()) *cell++ = output;
}

std::vector<std::size_t> Columns::choose(const std::vector<Field>& patterns) const {
  std::vector<bool> is_chosen(names_.size(), patterns.empty());
  std::fill_n(is_chosen.begin(), leading(), true);
  for (const Field& field : patterns) {
    const std::string pattern = field.text();
    bool matches_any = false;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (fnmatch(pattern.c_str(), names_[i].c_str(), FNM_CASEFOLD) != 0) continue;
      is_chosen[i] = matches_any = true;
    }
    if (!matches_any) {
      field.fail(fmt::format("no column matches '{}'. {}", pattern, suggest_name(names_, pattern)));
    }
  }
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (is_chosen[i]) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace seam
