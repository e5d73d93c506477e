#include "coordinator/iteration/structure_side.hpp"

#include "coordinator/dynamic_loads.hpp"
#include "coordinator/iteration/solution.hpp"
#include "coordinator/stages.hpp"
#include "core/batch_solver.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/history.hpp"

namespace seam {
namespace {

/// A started substructure, lent to the assembly of one pass.
class Borrowed final : public Substructure {
 public:
  explicit Borrowed(const Assembly::Member& member)
      : real_(*member.part.substructure), declared_(member.declared) {}

  const Description& describe() const override { return real_.describe(); }
  Declaration start(const Setup&) override { return declared_; }
  void ask(const Command& command) override { real_.ask(command); }
  const Answer& answer() override { return real_.answer(); }
  void commit(const Motion& motion) override { real_.commit(motion); }

 private:
  Substructure& real_;
  const Declaration& declared_;
};

/// Answers for a played substructure with its part of a guess.
class Guessed final : public LocalSubstructure {
 public:
  Guessed(Description description, std::span<const Vector> forces, const Twin* twin)
      : LocalSubstructure(std::move(description)), forces_(forces) {
    if (twin != nullptr) twin_.emplace(*twin);
  }

  Declaration start(const Setup&) override { return {twin_ ? twin_->matrices() : Matrices{}}; }
  void commit(const Motion& motion) override {
    ++row_;
    if (twin_) twin_->commit(motion);
  }

 private:
  void respond(const Command& command, Answer& answer) override {
    for (std::size_t dof = 0; dof < forces_.size(); ++dof) answer.force[dof] = forces_[dof][row_];
    if (twin_) twin_->add_force(command.motion, answer.force);
    if (command.wants_tangent && twin_) answer.tangent = twin_->matrices();
  }

  std::span<const Vector> forces_;
  std::optional<Twin::Run> twin_;
  std::size_t row_ = 0;
};

std::size_t own_dofs(const Assembly::Member& member) { return member.from_structure.rows(); }

class SteppedSide final : public StructureSide {
 public:
  SteppedSide(const Structure& structure, const Split& split, const Prelude& prelude)
      : structure_(structure), split_(split), prelude_(prelude) {}

  void check(const Guess& guess) const override {
    const Structure loaded(structure_, stand_ins(guess));
    const Stages refuses_what_a_run_would(loaded);
  }

  void solve(const Guess& guess, const std::filesystem::path& solution) override {
    for (std::size_t i = 0; i < members().size(); ++i) {
      const Part& part = members()[i].part;
      if (!split_.is_played(i)) on_behalf_of(part.name, [&] { prelude_.lead(i); });
    }
    const Structure loaded(structure_, stand_ins(guess));
    SolutionWriter writer(solution, loaded);
    Stages stages(loaded);
    stages.go_on_from(prelude_.end());
    stages.run({&writer});
    writer.finish();
  }

 private:
  const std::vector<Assembly::Member>& members() const { return structure_.assembly().members(); }

  std::vector<std::unique_ptr<Substructure>> stand_ins(const Guess& guess) const {
    std::vector<std::unique_ptr<Substructure>> all;
    std::size_t first = 0;
    std::size_t played = 0;
    for (const Assembly::Member& member : members()) {
      if (!split_.is_played(all.size())) {
        all.push_back(std::make_unique<Borrowed>(member));
        continue;
      }
      all.push_back(
          std::make_unique<Guessed>(member.part.substructure->describe(),
                                    std::span(guess.forces).subspan(first, own_dofs(member)),
                                    guess.twins.empty() ? nullptr : &guess.twins[played++]));
      first += own_dofs(member);
    }
    return all;
  }

  const Structure& structure_;
  const Split& split_;
  const Prelude& prelude_;
};

class BatchSide final : public StructureSide {
 public:
  BatchSide(const Structure& structure, std::size_t index)
      : structure_(structure), solver_(structure.assembly().members()[index]) {
    if (own_dofs(solver_) == structure.equation().size()) {
      structure_motion_ = LinearSolver::factor(solver_.from_structure);
      own_load_ = LinearSolver::factor(solver_.to_structure);
    }
    if (structure_motion_ && own_load_) return;
    structure.experiment().substructures[index].table.fail(fmt::format(
        "the batch solver '{}' gives the motion of {} DOF(s), and the experiment has {}. Attach "
        "it to every point, DOF for DOF: it can hold no DOF still, and nothing else moves one.",
        solver_.part.name, own_dofs(solver_), structure.equation().size()));
  }

  void solve(const Guess& guess, const std::filesystem::path& solution) override {
    const LoadHistory history = loads_under(guess);
    Motion motion;
    on_behalf_of(solver_.part.name,
                 [&] { motion = solver_.part.substructure->batch_solver()->solve(history); });
    refuse_divergence(motion);
    SolutionWriter writer(solution, structure_);
    for (std::size_t step = 0; step < history.steps(); ++step)
      write_row(step, motion, history, guess, writer.rows());
    writer.finish();
  }

 private:
  void refuse_divergence(const Motion& motion) const {
    const double limit = structure_.experiment().analysis.displacement_limit;
    const auto is_finite = [&](Vector Motion::*quantity) { return all_finite(motion.*quantity); };
    if (std::ranges::all_of(motion_quantities, is_finite) &&
        largest_magnitude(motion.displacement) <= limit)
      return;
    throw Error(ErrorKind::numerical,
                "The motion from '{}' is not finite, or past the displacement_limit of {:g}.",
                solver_.part.name, limit);
  }

  /// Calls `visit` with each member and its guessed force, which for the solver is empty.
  template <typename Visit>
  void for_each_force(const Guess& guess, std::size_t step, Visit visit) {
    auto next = guess.forces.begin();
    for (const Assembly::Member& member : structure_.assembly().members()) {
      force_.resize(&member == &solver_ ? 0 : own_dofs(member));
      for (double& force : force_) force = (*next++)[step];
      visit(member, force_);
    }
  }

  LoadHistory loads_under(const Guess& guess) {
    const Experiment& experiment = structure_.experiment();
    const DynamicLoads loads(experiment, Vector(experiment.layout.size()));
    LoadHistory history{experiment.analysis.step};
    Loading loading;
    for (std::int64_t step = 0; step <= experiment.analysis.steps; ++step) {
      loads.fill(step, loading);
      for_each_force(guess, step, [&](const Assembly::Member& member, const Vector& force) {
        if (!force.empty()) member.to_structure.add_product(force, loading.load, -1.0);
      });
      own_load_->solve(loading.load);
      history.load.insert(history.load.end(), loading.load.begin(), loading.load.end());
      Vector3 ground{};
      solver_.part.placement.ground_map.multiply(loading.command.ground_acceleration, ground);
      history.ground_acceleration.insert(history.ground_acceleration.end(), ground.begin(),
                                         ground.end());
    }
    return history;
  }

  // The solver's restoring force includes its inertia, and so equals the load on it.
  void write_row(std::size_t step, const Motion& motion, const LoadHistory& history,
                 const Guess& guess, RowWriter& rows) {
    const std::size_t size = own_dofs(solver_);
    for (const Vector* all : {&motion.displacement, &motion.velocity, &motion.acceleration}) {
      const std::span row = row_of(*all, step, size);
      values_.assign(row.begin(), row.end());
      structure_motion_->solve(values_);
      rows.write(values_);
    }
    for_each_force(guess, step, [&](const Assembly::Member& member, const Vector& force) {
      rows.write(&member == &solver_ ? row_of(history.load, step, size) : std::span(force));
      values_.assign(member.part.substructure->describe().outputs.size(), 0.0);
      rows.write(values_);
    });
  }

  const Structure& structure_;
  const Assembly::Member& solver_;
  std::unique_ptr<LinearSolver> structure_motion_;  // From the solver's own.
  std::unique_ptr<LinearSolver> own_load_;          // From that on the structure's DOFs.
  Vector force_;
  Vector values_;
};

}  // namespace

std::unique_ptr<StructureSide> StructureSide::of(const Structure& structure, const Split& split,
                                                 const Prelude& prelude) {
  if (split.batch_solver) return std::make_unique<BatchSide>(structure, *split.batch_solver);
  return std::make_unique<SteppedSide>(structure, split, prelude);
}

}  // namespace seam
