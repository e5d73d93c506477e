#include "surrogate/masses.hpp"

#include <algorithm>
#include <numeric>

#include "core/dynamics/vectors.hpp"
#include "surrogate/passive_fit.hpp"

namespace seam {
namespace {

/// Links can make up part of what the grid of oscillators misses of a tuned mass. So they count
/// only if they explain much of the force, or nearly all that is left of it.
bool needs_links(const PassiveFit& fit) {
  const double with = fit.solve({}).misfit;
  const double without = fit.solve({.links = false}).misfit;
  return without - with > (with < 0.1 * without ? 0.003 : 0.15);
}

/// The share of a fit's mass that is in the least damped oscillators.
double ringing_share(const Vector& masses) {
  double least_damped = 0.0;
  for (std::size_t i = 1; i < masses.size(); i += PassiveFit::damping_ratios.size())
    least_damped += masses[i];
  return least_damped > 0.0 ? least_damped / std::reduce(masses.begin(), masses.end()) : 0.0;
}

/// Strong shaking breaks a tank's waves and shifts their frequency, and a linear fit takes both for
/// damping. So one of the weaker tests is judged alone, on the grid that comes closest to it.
bool rings_when_weak(const std::vector<Recording>& recordings, std::size_t axis, double frequency) {
  std::vector<std::pair<double, std::size_t>> by_peak;
  for (std::size_t i = 0; i < recordings.size(); ++i)
    by_peak.emplace_back(largest_magnitude(recordings[i].outputs), i);
  std::ranges::sort(by_peak);
  const std::span weak(&recordings[by_peak[by_peak.size() / 8].second], 1);
  PassiveFit::Solution best{.misfit = 0.25};
  for (const double shift : {1.0, 1.02, 1.04}) {
    PassiveFit::Solution fit = PassiveFit(weak, axis, {shift * frequency}).solve({});
    if (fit.misfit < best.misfit) best = std::move(fit);
  }
  return ringing_share(best.masses) > 0.4;
}

}  // namespace

Masses identify_masses(const std::vector<Recording>& recordings, std::size_t axis,
                       double frequency) {
  const Vector masses = PassiveFit(recordings, axis, {frequency}).solve({}).masses;
  const double whole = std::reduce(masses.begin(), masses.end());
  return {whole, masses.front() > 0.08 * whole ? masses.front() : 0.0,
          ringing_share(masses) > 0.12 || rings_when_weak(recordings, axis, frequency)};
}

double identify_inertia(const std::vector<Recording>& recordings, std::size_t axis) {
  if (!recordings.front().layout.has_acceleration(axis)) return 0.0;
  const PassiveFit fit(recordings, axis, {.links = true});
  const PassiveFit::Solution with_mass = fit.solve({});
  const double without = fit.solve({.mass = false}).misfit;
  const bool is_clear = without - with_mass.misfit > std::max(0.5 * without, 1e-4);
  return is_clear ? with_mass.masses.front() : 0.0;
}

bool resists_deformation(const Recording& recording) {
  const std::span<const Recording> recordings(&recording, 1);
  const double frequency = force_frequency(recordings);
  const std::vector<Dof> dofs = dofs_of(recording.layout.points);
  for (std::size_t axis = 0; axis < dofs.size(); ++axis) {
    // A base's moment comes mostly from its translation, which the fit of one axis does not see.
    if (is_rotation(dofs[axis]) && !std::ranges::all_of(dofs, is_rotation)) continue;
    if (needs_links(PassiveFit(recordings, axis, {frequency, true}))) return true;
  }
  return false;
}

}  // namespace seam
