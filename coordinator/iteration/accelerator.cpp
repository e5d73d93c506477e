#include "coordinator/iteration/accelerator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coordinator/iteration/blend.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

constexpr std::size_t passes_for_twins = 3;
constexpr std::size_t passes_for_modes = 4;
/// The first passes lie too far from the solution for a blend of them to be any good.
constexpr std::size_t unblended_passes = 3;
/// How many times the last pass's forces a guess may be. A solver may fail under a wild one.
constexpr double most_growth = 3.0;
constexpr std::size_t most_rehearsals = 10;
/// While each rehearsal leaves less than this share of the residual, the twins need no new fit.
constexpr double good_progress = 0.3;
/// Of the residual that the model's error would leave the next pass with, or of the tolerance.
constexpr double share_left_by_rehearsals = 0.2;

std::vector<const Pass*> latest(const std::deque<Pass>& passes, std::size_t count) {
  std::vector<const Pass*> chosen;
  for (std::size_t i = passes.size() - std::min(passes.size(), count); i < passes.size(); ++i)
    chosen.push_back(&passes[i]);
  return chosen;
}

std::vector<const Pass*> to_blend(const std::deque<Pass>& passes, std::size_t so_far) {
  return latest(passes, so_far > unblended_passes ? so_far - unblended_passes : 1);
}

bool is_plausible(const Pass& guessed, const Pass& last) {
  double size = 0.0;
  double last_size = 0.0;
  for (std::size_t dof = 0; dof < guessed.size(); ++dof) {
    const Trace& trace = last[dof];
    size += dot(guessed[dof].applied, guessed[dof].applied);
    last_size += std::max(dot(trace.applied, trace.applied), dot(trace.answered, trace.answered));
  }
  return size <= most_growth * most_growth * last_size;
}

std::vector<Vector> forces_of(const Pass& pass, Vector Trace::*which) {
  std::vector<Vector> forces;
  for (const Trace& trace : pass) forces.push_back(trace.*which);
  return forces;
}

std::vector<Motion> unloaded_motion(const ModalModel& model,
                                    const std::vector<const Pass*>& passes) {
  if (passes.size() == 1) return model.unloaded_motion(*passes.front());
  const Blend blend(passes);
  std::vector<Motion> unloaded(passes.front()->size());
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const std::vector<Motion> own = model.unloaded_motion(*passes[i]);
    for (std::size_t dof = 0; dof < own.size(); ++dof) {
      for (const auto quantity : motion_quantities)
        blend.add(i, own[dof].*quantity, unloaded[dof].*quantity);
    }
  }
  return unloaded;
}

}  // namespace

const std::vector<std::string>& Accelerator::method_names() {
  static const std::vector<std::string> names = {"none", "forces", "attached"};
  return names;
}

void Accelerator::fit_twins(const Passes& passes) {
  std::size_t first_dof = 0;
  for (Twin& twin : given_.twins) {
    std::vector<std::span<const Trace>> own;
    for (const Pass* pass : passes) own.push_back(std::span(*pass).subspan(first_dof, twin.dofs()));
    twin.fit(own);
    first_dof += twin.dofs();
  }
}

std::vector<Vector> Accelerator::missed_force(const Pass& pass) const {
  std::vector<Vector> missed;
  for (const Twin& twin : given_.twins) {
    for (const Vector& force : twin.play(std::span(pass).subspan(missed.size(), twin.dofs()))) {
      missed.push_back(pass[missed.size()].answered);
      add_scaled(-1.0, force, missed.back());
    }
  }
  return missed;
}

std::vector<Vector> Accelerator::missed_force(const Passes& passes) const {
  if (passes.size() == 1) return missed_force(*passes.front());
  const Blend blend(passes);
  std::vector<Vector> sum(given_.work.size());
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const std::vector<Vector> missed = missed_force(*passes[i]);
    for (std::size_t dof = 0; dof < missed.size(); ++dof) blend.add(i, missed[dof], sum[dof]);
  }
  return sum;
}

Guess Accelerator::outline() const {
  return {std::vector<Vector>(given_.work.size()),
          method_ == Method::attached ? std::span(given_.twins) : std::span<const Twin>()};
}

// Attached twins carry the first pass alone, but for a preload. Without them, a force of the right
// size that the ground does not explain shows the structure's modes: the answer to the ground's
// motion, backwards in time.
Guess Accelerator::first(const Pass& still) const {
  Guess guess = outline();
  const std::vector<Vector> missed = missed_force(still);
  for (std::size_t dof = 0; dof < still.size(); ++dof) {
    const Vector& answered = still[dof].answered;
    Vector& force = guess.forces[dof];
    if (method_ == Method::attached) {
      force.assign(answered.size(), missed[dof].front());
    } else {
      force.assign(answered.rbegin(), answered.rend());
      for (double& value : force) value -= answered.front();
    }
  }
  return guess;
}

// An iteration of its own, with the model in the solver's place and the twins attached to it.
std::vector<Vector> Accelerator::settle(const ModalModel& model, const Passes& blended, double goal,
                                        const Rehearse& rehearse) {
  const Pass& last = *blended.back();
  const std::vector<Motion> unloaded = unloaded_motion(model, blended);
  std::vector<Vector> forces = forces_of(last, &Trace::answered);
  std::deque<Pass> rehearsals;
  double residual = HUGE_VAL;
  for (std::size_t count = 0;; ++count) {
    Pass pass = model.join(unloaded, given_.twins,
                           missed_force(count == 0 ? blended : to_blend(rehearsals, count)));
    if (!is_plausible(pass, last)) return forces;
    forces = forces_of(pass, &Trace::applied);
    if (count == most_rehearsals || residual <= goal) return forces;
    const double before = std::exchange(residual, rehearse(pass));
    if (rehearsals.size() == passes_for_twins) rehearsals.pop_front();
    rehearsals.push_back(std::move(pass));
    if (residual <= goal || residual < good_progress * std::min(before, 1.0)) continue;
    Passes seen = latest(rehearsals, passes_for_twins);
    if (seen.size() < passes_for_twins) seen.insert(seen.begin(), &last);
    fit_twins(seen);
  }
}

Guess Accelerator::next(const std::deque<Pass>& passes, const Vector& residuals,
                        const Rehearse& rehearse) {
  if (method_ == Method::none) {
    return passes.empty() ? Guess{std::vector(given_.work.size(), Vector(given_.steps))}
                          : Guess{forces_of(passes.back(), &Trace::answered)};
  }
  fit_twins(latest(passes, passes_for_twins));
  if (residuals.empty()) return first(passes.back());
  const Passes blended = to_blend(passes, residuals.size());
  if (method_ == Method::attached) return {missed_force(blended), given_.twins};

  auto [modes, error] = fit_modes(latest(passes, std::min(residuals.size(), passes_for_modes)),
                                  given_.ground, given_.work, given_.step);
  if (modes.empty()) return {forces_of(passes.back(), &Trace::answered)};
  const double goal = share_left_by_rehearsals *
                      std::max(given_.tolerance, error * std::min(1.0, residuals.back()));
  return {settle({std::move(modes), given_.work, given_.step}, blended, goal, rehearse)};
}

Vector Accelerator::state() const {
  Vector state;
  for (const Twin& twin : given_.twins)
    state.insert(state.end(), twin.parameters().begin(), twin.parameters().end());
  return state;
}

void Accelerator::restore(std::span<const double> state) {
  for (Twin& twin : given_.twins) {
    twin.restore(state.first(twin.parameters().size()));
    state = state.subspan(twin.parameters().size());
  }
}

}  // namespace seam
