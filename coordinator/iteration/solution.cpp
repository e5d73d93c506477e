#include "coordinator/iteration/solution.hpp"

#include <algorithm>

#include "coordinator/dynamic_loads.hpp"
#include "core/dynamics/integrator.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/history.hpp"

namespace seam {
namespace {

std::size_t rows_of(const Structure& structure) {
  return structure.experiment().analysis.steps + 1;
}

std::size_t width_of(const Structure& structure) {
  const Assembly& assembly = structure.assembly();
  std::size_t width = 3 * structure.equation().size() + assembly.outputs().size();
  for (const Assembly::Member& member : assembly.members())
    width += member.committed.displacement.size();
  return width;
}

/// Answers with the next static step of the prelude, and then with the next values of the file, or
/// else with the next row of `answers`.
class Recorded final : public LocalSubstructure {
 public:
  Recorded(Description description, const Prelude& prelude, std::size_t index,
           std::optional<RowReader>& rows, const Played* answers)
      : LocalSubstructure(std::move(description)),
        static_step_(prelude.steps().begin()),
        index_(index),
        rows_(rows),
        answers_(answers) {}

  Declaration start(const Setup&) override { return {}; }
  void commit(const Motion&) override {}

 private:
  void respond(const Command& command, Answer& answer) override {
    if (command.stage == Stage::statics) {
      answer = (static_step_++)->exchanges[index_].answer;
      return;
    }
    if (!rows_) return;
    rows_->read(answer.force);
    rows_->read(answer.outputs);
    if (answers_ == nullptr) return;
    std::ranges::copy(row_of(answers_->force, row_, answer.force.size()), answer.force.begin());
    std::ranges::copy(row_of(answers_->outputs, row_++, answer.outputs.size()),
                      answer.outputs.begin());
  }

  std::vector<Prelude::Instant>::const_iterator static_step_;
  std::size_t index_;
  std::optional<RowReader>& rows_;
  const Played* answers_;
  std::size_t row_ = 0;
};

std::vector<std::unique_ptr<Substructure>> recordings(
    const Structure& original, const Prelude& prelude, std::optional<RowReader>& rows,
    const std::map<std::size_t, Played>& answers) {
  std::vector<std::unique_ptr<Substructure>> all;
  for (const Assembly::Member& member : original.assembly().members()) {
    Description description = member.part.substructure->describe();
    description.measures_motion = false;
    const auto found = answers.find(all.size());
    all.push_back(std::make_unique<Recorded>(std::move(description), prelude, all.size(), rows,
                                             found == answers.end() ? nullptr : &found->second));
  }
  return all;
}

/// Takes each step's motion from the file.
class RecordedMotion final : public Integrator {
 public:
  RecordedMotion(const Equation& equation, std::optional<RowReader>& rows)
      : equation_(equation), rows_(rows) {}

  bool advance(const Loading& loading, State& state) override {
    command_ = loading.command;
    auto& [u, v, a] = state.motion;
    for (Vector* values : {&u, &v, &a}) {
      if (rows_) rows_->read(*values);
    }
    command_.motion = state.motion;
    equation_.structure->ask(command_);
    state.restoring_force = equation_.structure->answer().force;
    equation_.damping.multiply(v, state.damping_force);
    state.load = loading.load;
    return true;
  }

 private:
  const Equation& equation_;
  std::optional<RowReader>& rows_;
  Command command_;
};

}  // namespace

SolutionWriter::SolutionWriter(const std::filesystem::path& file, const Structure& structure)
    : rows_(file, rows_of(structure), width_of(structure)) {}

void SolutionWriter::observe(const Step& step) {
  const auto& [u, v, a] = step.state.motion;
  for (const Vector* values : {&u, &v, &a}) rows_.write(*values);
  for (const Assembly::Member& member : step.assembly.members()) {
    force_ = member.answer->force;
    const auto correct = [&](const SparseMatrix& derivative, Vector Motion::*quantity) {
      if (derivative.is_zero()) return;
      correction_ = member.committed.*quantity;
      add_scaled(-1.0, member.command.motion.*quantity, correction_);
      derivative.add_product(correction_, force_);
    };
    const Declaration& declared = member.declared;
    correct((step.number == 0 ? declared.in_slow_motion() : declared.step).stiffness,
            &Motion::displacement);
    correct(declared.step.damping, &Motion::velocity);
    correct(declared.step.mass, &Motion::acceleration);
    rows_.write(force_);
    rows_.write(member.answer->outputs);
  }
}

Replay::Replay(const std::optional<std::filesystem::path>& file, const Structure& original,
               const Prelude& prelude, const std::map<std::size_t, Played>& answers)
    : prelude_(prelude),
      rows_(file ? std::optional<RowReader>(std::in_place, *file, rows_of(original),
                                            width_of(original))
                 : std::nullopt),
      structure_(original, recordings(original, prelude, rows_, answers)) {}

void Replay::run_statics(const std::vector<Observer*>& observers) {
  Assembly& assembly = structure_.assembly();
  Equation equation = structure_.equation();
  for (const Prelude::Instant& step : prelude_.steps()) {
    Command command = step.loading.command;
    command.motion = step.state.motion;
    assembly.ask(command);
    assembly.answer();
    assembly.commit(command.motion);
    equation.imposed = step.imposed;
    const Step done{step.stage, step.number, step.last, step.loading,
                    step.state, equation,    assembly};
    for (Observer* observer : observers) observer->observe(done);
  }
}

void Replay::run_dynamics(const std::vector<Observer*>& observers) {
  const Equation& equation = structure_.equation();
  Assembly& assembly = structure_.assembly();
  const std::int64_t last = structure_.experiment().analysis.steps;
  const DynamicLoads loads(structure_.experiment(), prelude_.end().held_load);
  RecordedMotion integrator(equation, rows_);
  State state = State::at_rest(equation.size());
  state.motion.displacement = prelude_.end().displacement;
  Loading loading{{.gravity = prelude_.end().gravity}};
  run_steps(
      integrator, assembly, state, 0, last,
      [&](std::int64_t step) -> const Loading& {
        loads.fill(step, loading);
        const auto outputs = step > 0 ? std::span(assembly.outputs()) : std::span<const double>();
        structure_.inputs().fill(loading.command.time, outputs, loading.command.inputs);
        return loading;
      },
      [&](std::int64_t step) {
        const Step done{0, step, last, loading, state, equation, assembly};
        for (Observer* observer : observers) observer->observe(done);
      });
}

}  // namespace seam
