#include "coordinator/iteration/prelude.hpp"

#include "coordinator/stages.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {

Prelude::Prelude(const Structure& structure)
    : structure_(structure),
      end_{.displacement = structure.experiment().initial_displacement,
           .velocity = structure.experiment().initial_velocity,
           .held_load = Vector(structure.experiment().layout.size())} {}

void Prelude::solve() {
  if (structure_.experiment().stages.empty()) return;
  structure_.assembly().reset();
  Stages stages(structure_);
  try {
    stages.run_statics({this});
  } catch (const Error& error) {
    throw Error(error.kind(), "At {}: {}", stages.position(), error.what());
  }
  add_scaled(1.0, steps_.back().state.motion.displacement, end_.displacement);
  end_.held_load = stages.held_load();
  end_.gravity = stages.gravity();
}

void Prelude::observe(const Step& step) {
  Instant& kept = steps_.emplace_back(
      Instant{step.stage, step.number, step.last, step.loading, step.state, step.equation.imposed});
  for (const Assembly::Member& member : step.assembly.members()) {
    kept.exchanges.push_back(
        {member.command, {member.answer->force, member.answer->outputs}, member.committed});
    kept.exchanges.back().command.wants_tangent = false;
  }
}

void Prelude::lead(std::size_t index) const {
  Substructure& substructure = *structure_.assembly().members()[index].part.substructure;
  substructure.reset();
  for (const Instant& step : steps_) {
    substructure.ask(step.exchanges[index].command);
    substructure.answer();
    substructure.commit(step.exchanges[index].committed);
  }
}

}  // namespace seam
