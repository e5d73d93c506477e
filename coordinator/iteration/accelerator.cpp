#include "coordinator/iteration/accelerator.hpp"

#include <algorithm>

#include "coordinator/iteration/blend.hpp"
#include "coordinator/iteration/modal_model.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

constexpr std::size_t passes_for_twins = 3;
constexpr std::size_t passes_for_modes = 4;
/// The first passes lie too far from the solution for a blend of them to be any good.
constexpr std::size_t unblended_passes = 3;
/// How many times the last pass's forces a guess may be. A solver may fail under a wild one.
constexpr double most_growth = 3.0;

std::vector<const Pass*> latest(const std::deque<Pass>& passes, std::size_t count) {
  std::vector<const Pass*> chosen;
  for (std::size_t i = passes.size() - std::min(passes.size(), count); i < passes.size(); ++i)
    chosen.push_back(&passes[i]);
  return chosen;
}

bool is_plausible(const std::vector<Vector>& forces, const Pass& last) {
  double size = 0.0;
  double last_size = 0.0;
  for (std::size_t dof = 0; dof < forces.size(); ++dof) {
    const Trace& trace = last[dof];
    size += dot(forces[dof], forces[dof]);
    last_size += std::max(dot(trace.applied, trace.applied), dot(trace.answered, trace.answered));
  }
  return size <= most_growth * most_growth * last_size;
}

std::vector<Vector> answers_of(const Pass& pass) {
  std::vector<Vector> forces;
  for (const Trace& trace : pass) forces.push_back(trace.answered);
  return forces;
}

}  // namespace

const std::vector<std::string>& Accelerator::method_names() {
  static const std::vector<std::string> names = {"none", "forces", "attached"};
  return names;
}

Accelerator::Accelerator(Method method, std::vector<Twin> twins, Vector work, double step,
                         std::size_t steps)
    : method_(method),
      twins_(std::move(twins)),
      work_(std::move(work)),
      step_(step),
      steps_(steps) {}

void Accelerator::fit_twins(const std::deque<Pass>& passes) {
  std::size_t first_dof = 0;
  for (Twin& twin : twins_) {
    std::vector<std::span<const Trace>> own;
    for (const Pass* pass : latest(passes, passes_for_twins))
      own.push_back(std::span(*pass).subspan(first_dof, twin.dofs()));
    twin.fit(own);
    first_dof += twin.dofs();
  }
}

std::vector<Vector> Accelerator::missed_force(const Pass& pass) const {
  std::vector<Vector> missed;
  for (const Twin& twin : twins_) {
    for (const Vector& force : twin.play(std::span(pass).subspan(missed.size(), twin.dofs()))) {
      missed.push_back(pass[missed.size()].answered);
      add_scaled(-1.0, force, missed.back());
    }
  }
  return missed;
}

Guess Accelerator::outline() const {
  return {std::vector<Vector>(work_.size()),
          method_ == Method::attached ? std::span(twins_) : std::span<const Twin>()};
}

// Attached twins carry the first pass alone, but for a preload. Otherwise it is the bare structure.
Guess Accelerator::first(const std::deque<Pass>& probe) const {
  Guess guess = outline();
  for (Vector& force : guess.forces) force.resize(steps_);
  if (method_ != Method::attached) return guess;
  const std::vector<Vector> missed = missed_force(probe.back());
  for (std::size_t dof = 0; dof < missed.size(); ++dof)
    std::ranges::fill(guess.forces[dof], missed[dof].front());
  return guess;
}

Guess Accelerator::next(const std::deque<Pass>& passes, std::size_t newest) {
  if (method_ != Method::none) fit_twins(passes);
  if (newest == 0) return first(passes);
  if (method_ == Method::none) return {answers_of(passes.back())};

  const std::vector<const Pass*> blended =
      latest(passes, newest > unblended_passes ? newest - unblended_passes : 1);
  const Blend blend(blended);
  Guess guess = outline();
  for (std::size_t i = 0; i < blended.size(); ++i) {
    const std::vector<Vector> missed = missed_force(*blended[i]);
    for (std::size_t dof = 0; dof < missed.size(); ++dof)
      blend.add(i, missed[dof], guess.forces[dof]);
  }
  if (method_ == Method::attached) return guess;

  const ModalModel model(latest(passes, std::min(newest, passes_for_modes)), work_, step_);
  std::vector<Motion> unloaded(work_.size());
  for (std::size_t i = 0; i < blended.size(); ++i) {
    const std::vector<Motion> own = model.unloaded_motion(*blended[i]);
    for (std::size_t dof = 0; dof < own.size(); ++dof) {
      for (const auto quantity : motion_quantities)
        blend.add(i, own[dof].*quantity, unloaded[dof].*quantity);
    }
  }
  guess.forces = model.join(unloaded, twins_, std::move(guess.forces));
  return is_plausible(guess.forces, passes.back()) ? guess : Guess{answers_of(passes.back())};
}

Vector Accelerator::state() const {
  Vector state;
  for (const Twin& twin : twins_)
    state.insert(state.end(), twin.parameters().begin(), twin.parameters().end());
  return state;
}

void Accelerator::restore(std::span<const double> state) {
  for (Twin& twin : twins_) {
    twin.restore(state.first(twin.parameters().size()));
    state = state.subspan(twin.parameters().size());
  }
}

}  // namespace seam
