#include "coordinator/zigzag.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/names.hpp"

namespace seam {
namespace {

constexpr std::size_t most_device_dofs = 12;
constexpr double share_to_iterate = 0.01;
constexpr double share_to_warn = 0.03;
/// Of the greatest force's sum of squares. A force below it may be nothing but rounding.
constexpr double negligible_squares = 1e-12;

}  // namespace

Zigzag::Zigzag(const Assembly& assembly) {
  for (const Assembly::Member& member : assembly.members()) {
    const Description& node = member.part.substructure->describe();
    const std::size_t dofs = member.part.placement.dofs.size();
    if (node.is_hardware || node.needs_ground_motion || dofs > most_device_dofs) continue;
    for (std::size_t i = 0; i < dofs; ++i) watched_.push_back({&member, member.first_force + i});
  }
}

void Zigzag::observe(const Step& step) {
  if (!step.is_dynamic()) return;
  const Vector& forces = step.assembly.attached_forces();
  for (Watched& one : watched_) {
    const double force = forces[one.place];
    const double change = step.number > 0 ? force - one.force : 0.0;
    // One turn is only a peak.
    if (change * one.change < 0.0 && one.change * one.earlier_change < 0.0) {
      const double swing =
          std::min({std::abs(change), std::abs(one.change), std::abs(one.earlier_change)}) / 2.0;
      one.swing_squares += swing * swing;
    }
    one.force_squares += force * force;
    one.earlier_change = one.change;
    one.change = change;
    one.force = force;
    greatest_squares_ = std::max(greatest_squares_, one.force_squares);
  }
}

bool Zigzag::swings_by(double share, const Watched& one) const {
  return one.swing_squares > share * share * one.force_squares &&
         one.force_squares > negligible_squares * greatest_squares_;
}

bool Zigzag::calls_for_iteration() const {
  return std::ranges::any_of(watched_,
                             [&](const Watched& one) { return swings_by(share_to_iterate, one); });
}

void Zigzag::add_warning(bool has_iterated, Remarks& remarks) const {
  std::vector<std::string> names;
  double worst = 0.0;
  for (const Watched& one : watched_) {
    if (!swings_by(share_to_warn, one)) continue;
    worst = std::max(worst, std::sqrt(one.swing_squares / one.force_squares));
    if (names.empty() || names.back() != one.member->part.name)
      names.push_back(one.member->part.name);
  }
  if (names.empty()) return;
  remarks.warnings.push_back(fmt::format(
      "The force of {} zigzags from step to step, by {:.0f}% of its RMS, and may be wrong by as "
      "much. Shorten the step.{}",
      list_names(names), 100.0 * worst,
      has_iterated ? "" : " For a friction or fluid damper, --integrator newmark helps more."));
}

}  // namespace seam
