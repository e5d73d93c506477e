#include "core/contract/contract.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/contract/comparison.hpp"
#include "core/contract/subject.hpp"
#include "core/drive/plan.hpp"
#include "core/dynamics/probe.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

using contract::Difference;
using contract::Subject;
using Verdict = Finding::Verdict;

/// Leaves room for a solver's own iteration, and for single precision summed in another order.
constexpr double answer_tolerance = 1e-5;
constexpr double stiffness_tolerance = 0.05;

/// The history that every clause uses, and the answers to it of plain stepping.
struct Reference {
  const RunOpener& open;
  Description description;
  History history;
  Played answers;

  std::size_t rows() const { return history.steps(); }
  Subject new_subject() const { return {std::move(open(1).front()), history.step}; }
  Difference compare(const Played& found) const {
    return contract::compare_answers(description, history.step, found, answers);
  }
};

Difference run_again(const Reference& reference) {
  return reference.compare(
      reference.new_subject().step_through(reference.history, reference.rows()));
}

/// Steps with `before(subject, row)` ahead of each trial that counts, and `after` behind it.
template <typename Before, typename After>
Difference step_with_other_trials(const Reference& reference, Before before, After after) {
  Subject subject = reference.new_subject();
  Played answers;
  for (std::size_t row = 0; row < reference.rows(); ++row) {
    before(subject, row);
    subject.try_row(reference.history, row, /*final=*/false, &answers);
    after(subject, row);
    subject.commit_row(reference.history, row);
  }
  subject.stop();
  return reference.compare(answers);
}

void no_trial(Subject&, std::size_t) {}

auto trial_beside(const Reference& reference) {
  return [&](Subject& subject, std::size_t row) { subject.try_beside(reference.history, row); };
}

Difference repeat_trials(const Reference& reference) {
  const auto same_trial = [&](Subject& subject, std::size_t row) {
    subject.try_row(reference.history, row, /*final=*/false);
  };
  return step_with_other_trials(reference, same_trial, no_trial);
}

Difference revert_trials(const Reference& reference) {
  return step_with_other_trials(reference, trial_beside(reference), no_trial);
}

Difference correct_trials(const Reference& reference) {
  return step_with_other_trials(reference, no_trial, trial_beside(reference));
}

Difference reset_midway(const Reference& reference) {
  Subject subject = reference.new_subject();
  subject.step_through(reference.history, reference.rows() / 2);
  subject.substructure().reset();
  return reference.compare(subject.step_through(reference.history, reference.rows()));
}

/// After some steps, which `play` must forget; in uneven pieces; and with steps to go on from it.
Difference play_in_pieces(const Reference& reference) {
  Subject subject = reference.new_subject();
  subject.step_through(reference.history, reference.rows() / 2);
  Played answers;
  std::size_t row = 0;
  for (const std::size_t count : {reference.rows() / 3, std::size_t{1}, reference.rows() / 3}) {
    const Played piece =
        subject.substructure().play(contract::part_of(reference.history, row, count));
    answers.force.insert(answers.force.end(), piece.force.begin(), piece.force.end());
    answers.outputs.insert(answers.outputs.end(), piece.outputs.begin(), piece.outputs.end());
    row += count;
  }
  for (; row < reference.rows(); ++row) subject.step(reference.history, row, &answers);
  return reference.compare(answers);
}

Difference step_beside_another(const Reference& reference) {
  std::vector<std::unique_ptr<Substructure>> pair = reference.open(2);
  Subject other(std::move(pair[0]), reference.history.step);
  Subject subject(std::move(pair[1]), reference.history.step);
  const History other_history = contract::scaled(reference.history, -0.7);
  Played answers;
  for (std::size_t row = 0; row < reference.rows(); ++row) {
    subject.try_row(reference.history, row, /*final=*/true, &answers);
    other.step(other_history, row);
    subject.commit_row(reference.history, row);
  }
  return reference.compare(answers);
}

/// A nonlinear node has no one stiffness at rest, so whatever lies among small probes will do.
std::optional<Difference> probe_at_rest(const Reference& reference) {
  const std::vector<Dof> dofs = dofs_of(reference.description.points);
  const Vector moves = contract::column_peaks(reference.history.motion.displacement, dofs.size());
  const double reach = largest_magnitude(moves);
  // A stiffness that explains under a hundredth of the force, as in a damper, is as good as none.
  Vector least = contract::column_peaks(reference.answers.force, dofs.size());
  for (double& force : least) force *= 0.01 / reach;

  const Vector inputs = contract::part_of(reference.history, 0, 1).inputs;
  std::optional<SparseMatrix> nearest;
  Difference difference;
  std::string at_rest;
  for (const double share : {1e-3, 1e-5, 1e-2, 5e-2}) {
    Subject subject = reference.new_subject();
    const SparseMatrix& given = subject.declared().in_slow_motion().stiffness;
    if (given.rows() == 0) return std::nullopt;
    const SparseMatrix declared = 0.5 * (given + given.transposed());
    subject.settle(inputs);
    const SparseMatrix probed =
        probe_stiffness(subject.substructure(), {share * reach, share * reach, inputs});
    nearest = contract::nearest_between(declared, probed, nearest.value_or(probed));
    difference = contract::compare_stiffness(reference.description, declared, *nearest, least);
    if (difference.share <= stiffness_tolerance) return difference;
    // The nearest may be a secant past yield, which is not what to declare.
    if (at_rest.empty()) at_rest = difference.place;
  }
  return Difference{difference.share, at_rest};
}

struct Clause {
  std::string name;
  bool Description::*needs;
  /// Nothing if the node makes no claim to check.
  std::function<std::optional<Difference>(const Reference&)> measure;
  std::string advice;
  /// The clause whose breach would break this one too, and hide what it has to say.
  std::string builds_on;
  double tolerance = answer_tolerance;
};

std::vector<Clause> clauses() {
  return {
      {"repeatable runs", nullptr, run_again,
       "A new substructure must answer as the one before it did. Seed any random numbers for each, "
       "and keep nothing in global or class variables, or in files."},
      {"repeatable trials", &Description::can_revert, repeat_trials,
       "A trial asked twice must get one answer. Work from the committed state and change it only "
       "in commit (in Python, keep it all in self.state), or do not claim can_revert.",
       "repeatable runs"},
      {"revert", &Description::can_revert, revert_trials,
       "A trial that is not committed must leave no trace. Work from the committed state and "
       "change it only in commit (in Python, keep it all in self.state), or do not claim "
       "can_revert.",
       "repeatable trials"},
      {"corrected commit", &Description::can_revert, correct_trials,
       "A commit brings the corrected motion, which is not the last trial's. Compute the new state "
       "at the motion in the commit.",
       "revert"},
      {"reset", &Description::can_reset, reset_midway,
       "reset must put back all that a step changes, or the node must not claim can_reset.",
       "repeatable runs"},
      {"play equals stepping", &Description::can_reset, play_in_pieces,
       "play must start from rest if first_step is 0, and otherwise from the committed state; "
       "answer each row as a trial would; and leave the state as after its last row.",
       "reset"},
      {"independent states", nullptr, step_beside_another,
       "Two substructures of one run share something that changes. Give each its own, and keep "
       "nothing in global or class variables, or in files.",
       "repeatable runs"},
      {"declared stiffness", nullptr, probe_at_rest,
       "Declare the slope of the force at rest, in N/m and with force = +k u; for a node with "
       "inner mass, declare it for slow motion too. Or declare none, and it will be probed.",
       "repeatable runs", stiffness_tolerance},
  };
}

Finding judge(const Clause& clause, const Reference& reference) {
  if (clause.needs != nullptr && !(reference.description.*clause.needs)) {
    const char* ability = clause.needs == &Description::can_revert ? "revert" : "reset";
    return {clause.name, Verdict::not_checked, fmt::format("it does not claim to {}", ability)};
  }
  try {
    const std::optional<Difference> difference = clause.measure(reference);
    if (!difference) return {clause.name, Verdict::not_checked, "it declares none"};
    if (difference->share > clause.tolerance)
      return {clause.name, Verdict::broken, difference->place, clause.advice};
    return {clause.name, Verdict::kept,
            difference->share == 0.0 ? "exactly" : fmt::format("to {:.1g}", difference->share)};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted || error.kind() == ErrorKind::connection) throw;
    return {clause.name, Verdict::broken, fmt::format("it failed: {}", error.what()),
            clause.advice};
  }
}

Description description_of_movable(const RunOpener& open) {
  const std::unique_ptr<Substructure> node = std::move(open(1).front());
  const Description& description = node->describe();
  if (node->batch_solver() != nullptr)
    throw Error(ErrorKind::input, "A batch solver takes no steps, so --contract does not apply.");
  if (may_be_specimen(description)) {
    throw Error(ErrorKind::input,
                "--contract moves a node far and often, and this one ({}) {}. Nothing has moved. "
                "Without --contract it is only described.",
                description.kind,
                description.is_hardware ? "is hardware"
                                        : "can neither revert nor reset, so it may be a specimen");
  }
  return description;
}

History plan_history(DriveRequest motion, const Description& description) {
  motion.noise = "0.5:4";
  motion.duration = 2.0;
  motion.step = motion.step.value_or(usual_contract_step);
  motion.amplitude = motion.amplitude.value_or("20mm,0.005rad");
  if (motion.dofs.empty()) motion.dofs = {"all"};
  const DrivePlan plan = plan_drive(motion, description);
  History history = plan.slice(0, plan.rows());
  if (largest_magnitude(history.motion.displacement) == 0.0) {
    throw Error(ErrorKind::input, "--amplitude is '{}'; expected a displacement, such as 20mm.",
                *motion.amplitude);
  }
  if (description.needs_ground_motion) {
    for (std::size_t row = 0; row < plan.rows(); ++row) {
      const double phase = 2.0 * std::numbers::pi * static_cast<double>(row) * plan.step;
      std::fill_n(&history.ground_acceleration[3 * row], 3, 0.5 * std::sin(phase));
    }
  }
  return history;
}

Played step_plainly(const Reference& reference) {
  Subject subject = reference.new_subject();
  try {
    Played answers = subject.step_through(reference.history, reference.rows());
    subject.stop();
    return answers;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    throw Error(error.kind(),
                "The node failed in plain stepping: {}\nIf the motion is too much for it, give a "
                "smaller --amplitude or --step, or fewer DOFs with --dof.",
                error.what());
  }
}

}  // namespace

bool may_be_specimen(const Description& description) {
  return description.is_hardware || (!description.can_revert && !description.can_reset);
}

std::vector<Finding> check_contract(const RunOpener& open, DriveRequest motion) {
  Reference reference{open, description_of_movable(open)};
  reference.history = plan_history(std::move(motion), reference.description);
  reference.answers = step_plainly(reference);

  std::vector<Finding> findings;
  std::vector<std::string> unsound;
  for (const Clause& clause : clauses()) {
    const bool is_hidden = std::ranges::count(unsound, clause.builds_on) > 0;
    findings.push_back(is_hidden ? Finding{clause.name, Verdict::not_checked,
                                           fmt::format("it builds on '{}'", clause.builds_on)}
                                 : judge(clause, reference));
    if (is_hidden || findings.back().verdict == Verdict::broken) unsound.push_back(clause.name);
  }
  return findings;
}

}  // namespace seam
