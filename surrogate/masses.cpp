#include "surrogate/masses.hpp"

#include <algorithm>
#include <numeric>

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

}  // namespace

Masses identify_masses(const std::vector<Recording>& recordings, std::size_t axis,
                       double frequency) {
  const Vector masses = PassiveFit(recordings, axis, {frequency}).solve({}).masses;
  const double whole = std::reduce(masses.begin(), masses.end());
  double least_damped = 0.0;
  for (std::size_t i = 1; i < masses.size(); i += PassiveFit::damping_ratios.size())
    least_damped += masses[i];
  return {whole, masses.front() > 0.08 * whole ? masses.front() : 0.0, least_damped > 0.12 * whole};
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
