#include "coordinator/suite/runner.hpp"

#include <algorithm>
#include <cmath>

#include "coordinator/iteration/iterate.hpp"
#include "coordinator/iteration/solution.hpp"
#include "coordinator/outcome.hpp"
#include "coordinator/results/energy_balance.hpp"
#include "coordinator/results/envelope.hpp"
#include "coordinator/stages.hpp"
#include "core/contract/contract.hpp"
#include "core/dynamics/modes.hpp"
#include "core/files/cells.hpp"

namespace seam::suite {
namespace {

namespace fs = std::filesystem;

class StepCount final : public Observer {
 public:
  void observe(const Step& step) override { dynamic_steps = step.is_dynamic() ? step.number : 0; }

  std::int64_t dynamic_steps = 0;
};

std::vector<Peak> joined(std::vector<Peak> first, const std::vector<Peak>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Three digits, so that every machine finds the same period and a person can type it.
double first_period(const Equation& equation) {
  const Matrices& slow = equation.declared.in_slow_motion();
  const std::vector<Mode> modes = lowest_modes(slow.stiffness, equation.mass + slow.mass, 1);
  if (modes.empty() || modes.front().frequency == 0.0) {
    throw Error(ErrorKind::input, "The structure's first period is not known. Give --period.");
  }
  return *parse_number(fmt::format("{:.3g}", modes.front().period()));
}

std::string signature_of(const Assembly::Member& member) {
  std::string signature = member.part.substructure->describe().kind;
  for (const auto matrix : {&Matrices::stiffness, &Matrices::damping, &Matrices::mass}) {
    double size = 0.0;
    for (const auto& entry : (member.declared.step.*matrix).entries())
      size += std::abs(entry.value);
    signature += fmt::format(" {:.5g}", size);
  }
  return signature;
}

/// An iteration that does not converge says nothing of the structure, and so is no collapse.
Fate fate_of(const Summary& summary) {
  if (summary.status == Status::completed) return Fate::completed;
  return summary.failure == ErrorKind::numerical && !summary.iteration ? Fate::diverged
                                                                       : Fate::failed;
}

}  // namespace

Runner::Runner(const Plan& plan) : plan_(plan) {}

NodeLoader Runner::loader() {
  return [this](const fs::path& file) {
    SubstructureFactory& factory = factories_[file];
    if (!factory) factory = plan_.request.options.load_node(file);
    return factory;
  };
}

std::vector<std::unique_ptr<Substructure>> Runner::open_numerical(const Experiment& experiment) {
  auto substructures = open_substructures(experiment, {new_run_id(), loader(), /*embedded=*/true});
  for (std::size_t i = 0; i < substructures.size(); ++i) {
    if (substructures[i]->batch_solver() != nullptr && !plan_.request.iterate) {
      throw Error(ErrorKind::input, "Substructure '{}' is a batch solver. Add --iterate.",
                  experiment.substructures[i].name);
    }
    const Description& node = substructures[i]->describe();
    if (!may_be_specimen(node)) continue;
    throw Error(ErrorKind::input,
                "Substructure '{}' {}, and a suite would shake it again and again. Nothing has "
                "moved. Put a numerical node or a surrogate in its place with --node.",
                experiment.substructures[i].name,
                node.is_hardware ? "is hardware"
                                 : "may be hardware, since it can neither revert nor reset");
  }
  return substructures;
}

Request Runner::iteration(const Overrides& overrides) const {
  Request request = plan_.request.iteration;
  request.experiment = plan_.request.file;
  request.overrides = overrides;
  request.embedded = true;
  request.allow_extrapolation = plan_.request.options.allow_extrapolation;
  return request;
}

Survey Runner::survey_of(const Structure& started, const Structure& observed) const {
  Survey survey{.storeys = Storeys::of(plan_, started)};
  for (const Peak& peak :
       joined(Demands(plan_, survey.storeys).peaks(), Envelope(observed, Stage::dynamics).peaks()))
    survey.columns.push_back(peak.column);
  for (const Assembly::Member& member : started.assembly().members())
    survey.signatures.push_back(signature_of(member));
  if (plan_.intensity.measure == Measure::sa && !plan_.intensity.period) {
    survey.first_period = first_period(started.equation());
  }
  return survey;
}

Survey Runner::survey() {
  const Experiment& experiment = plan_.experiment;
  if (plan_.request.iterate) {
    Survey survey;
    check_iteration(
        experiment, open_numerical(experiment), iteration({}), [&](const Structure& started) {
          const Prelude at_rest(started);
          survey = survey_of(started, Replay(std::nullopt, started, at_rest, {}).structure());
        });
    return survey;
  }
  Structure structure(experiment, open_numerical(experiment), Structure::Probing::may_move);
  structure.start(plan_.request.options.allow_extrapolation);
  const Stages refuses_what_cannot_be_stepped(structure);
  Columns(structure, Stage::dynamics).choose(experiment.output.columns);
  return survey_of(structure, structure);
}

Summary Runner::step_for_peaks(const Experiment& experiment, Demands& demands) {
  Structure structure(experiment, open_numerical(experiment), Structure::Probing::may_move);
  structure.start(plan_.request.options.allow_extrapolation);
  Stages stages(structure);
  Envelope envelope(structure, Stage::dynamics);
  StepCount count;
  EnergyBalance energy(structure.equation(), structure.assembly());
  Summary summary;
  attempt(
      summary,
      [&] {
        stages.run({&envelope, &count, &demands, &energy});
        summary.remarks = structure.stop();
      },
      [&] { return stages.position(); });
  summary.steps = count.dynamic_steps;
  summary.peaks = std::move(envelope).peaks();
  summary.energy = energy.energies();
  stages.add_remarks(summary.remarks);
  conclude(summary);
  return summary;
}

Summary Runner::solve_in(const fs::path& folder, const Experiment& experiment,
                         const Overrides& overrides, Demands& demands) {
  // Another node may have taken an address since the survey.
  const auto is_remote = [](const auto& entry) { return entry.node.location.file.empty(); };
  if (std::ranges::any_of(experiment.substructures, is_remote)) open_numerical(experiment);
  const RunOptions options{.load_node = loader(),
                           .embedded = true,
                           .allow_extrapolation = plan_.request.options.allow_extrapolation,
                           .out = folder,
                           .watchers = {&demands}};
  if (!plan_.request.iterate) return run_experiment(experiment, options);
  Summary summary = iterate_experiment(iteration(overrides), options);
  // What `seam resume` would go on from does not name this run's ground motion.
  fs::remove_all(folder / "passes");
  return summary;
}

Result Runner::run(std::size_t run, double scale, const Survey& survey, const fs::path& folder) {
  const Earthquake& earthquake = plan_.earthquakes[plan_.earthquake_of(run)];
  if (!earthquake.is_read()) return {run, Fate::failed, earthquake.fault};
  const Overrides overrides = plan_.overrides(earthquake, scale);
  Experiment experiment = read_experiment(plan_.request.file, overrides);
  experiment.analysis.real_time = false;
  Demands demands(plan_, survey.storeys);
  const Summary summary = plan_.request.iterate || plan_.request.histories
                              ? solve_in(folder, experiment, overrides, demands)
                              : step_for_peaks(experiment, demands);
  Result result{.run = run,
                .fate = fate_of(summary),
                .reason = summary.reason,
                .steps = summary.steps,
                .solver_runs = summary.iteration ? summary.iteration->solver_runs : 0,
                .warnings = summary.remarks.warnings};
  if (result.fate != Fate::completed) return result;
  const std::vector<Peak> peaks = joined(demands.peaks(), summary.peaks);
  if (!std::ranges::equal(peaks, survey.columns, {}, &Peak::column)) {
    throw Error(ErrorKind::connection, "A node has other outputs than when the suite began.");
  }
  for (const Peak& peak : peaks) result.peaks.push_back(std::abs(peak.value));
  return result;
}

}  // namespace seam::suite
