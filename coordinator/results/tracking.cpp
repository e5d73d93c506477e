#include "coordinator/results/tracking.hpp"

#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace seam {

Tracking::Tracking(const Structure& structure, const EnergyBalance& energy)
    : energy_(energy),
      limit_(structure.assembly().describe().is_real_time
                 ? structure.experiment().analysis.most_energy_error
                 : std::numeric_limits<double>::infinity()) {
  const double reference = structure.experiment().analysis.reference_displacement;
  for (const Assembly::Member& member : structure.assembly().members()) {
    const Description& node = member.part.substructure->describe();
    if (!node.measures_motion) continue;
    const Placement& placement = member.part.placement;
    // Row by row, the two maps differ by just the scales of that DOF.
    const Vector enlarged = (placement.motion_map * placement.force_map).diagonal();
    const Vector squared = (placement.motion_map * placement.motion_map.transposed()).diagonal();
    Specimen specimen{&member};
    std::size_t dof = 0;
    for (const Point& point : node.points) {
      for (const Dof kind : point.dofs) {
        if (squared[dof] > 0.0) {
          specimen.axes.push_back(
              {dof, point.name + "_" + name_of(kind), enlarged[dof] / squared[dof]});
        }
        ++dof;
      }
    }
    const Vector stiffness = member.in_structure(member.declared.step).stiffness.diagonal();
    for (const int attached : placement.dofs) {
      specimen.reference_energy =
          std::max(specimen.reference_energy, stiffness[attached] * reference * reference / 2.0);
    }
    specimens_.push_back(std::move(specimen));
  }
}

void Tracking::observe(const Step& step) {
  for (Specimen& specimen : specimens_) {
    const Assembly::Member& member = *specimen.member;
    const bool is_start = step.number == 0;
    for (Axis& axis : specimen.axes) {
      const double measured = member.answer->measured.displacement[axis.dof];
      const double force = member.answer->force[axis.dof];
      specimen.measured_work +=
          axis.to_full_scale * (measured - axis.last_measured) * (force + axis.last_force) / 2.0;
      axis.last_measured = measured;
      axis.last_force = force;
      if (!step.is_dynamic()) continue;
      if (is_start) axis.first_command = member.command.motion.displacement[axis.dof];
      const double u = member.command.motion.displacement[axis.dof] - axis.first_command;
      const double v = member.command.motion.velocity[axis.dof];
      const double x = measured - axis.first_command;
      axis.uu += u * u;
      axis.uv += u * v;
      axis.vv += v * v;
      axis.ux += u * x;
      axis.vx += v * x;
      axis.gap_squared += (x - u) * (x - u);
    }
    const double computed_work = energy_.work_on(member);
    if (is_start) specimen.measured_work = computed_work;
    const double scale = energy_.most_supplied() + specimen.reference_energy;
    const double indicator = scale > 0.0 ? (specimen.measured_work - computed_work) / scale : 0.0;
    if (std::abs(indicator) > std::abs(specimen.greatest_indicator))
      specimen.greatest_indicator = indicator;
    if (std::abs(indicator) <= limit_ || !step.is_dynamic()) continue;
    throw Error(
        ErrorKind::safety,
        "The energy error indicator of substructure '{}' is {:.3g}, past max_energy_error of {:g}. "
        "Its actuators {} their commands; check the delay that is compensated.",
        member.part.name, indicator, limit_, indicator > 0.0 ? "lag" : "lead");
  }
}

void Tracking::add_figures(Remarks& remarks) const {
  for (const Specimen& specimen : specimens_) {
    const auto add = [&](const std::string& name, double value) {
      if (std::isfinite(value))
        remarks.figures.emplace_back(specimen.member->part.name + "." + name, value);
    };
    if (specimen.measured_work <
            -std::max(specimen.reference_energy, 0.5 * energy_.most_supplied()) &&
        !specimen.member->part.substructure->describe().needs_ground_motion) {
      remarks.warnings.push_back(
          fmt::format("Specimen '{}' gave out {:.4g} J. Check the signs of its load cells.",
                      specimen.member->part.name, -specimen.measured_work));
    }
    add("energy_error_indicator", specimen.greatest_indicator);
    for (const Axis& axis : specimen.axes) {
      add(axis.name + "_tracking_error", std::sqrt(axis.gap_squared / axis.uu));
      if (!specimen.member->part.substructure->describe().is_real_time) continue;
      // The best fit of x = p u - q v is, at the motion's mean frequency, a gain and a phase.
      const double determinant = axis.uu * axis.vv - axis.uv * axis.uv;
      const double p = (axis.ux * axis.vv - axis.vx * axis.uv) / determinant;
      const double q = (axis.ux * axis.uv - axis.vx * axis.uu) / determinant;
      const double omega = std::sqrt(axis.vv / axis.uu);
      add(axis.name + "_delay_s", std::atan2(q * omega, p) / omega);
      add(axis.name + "_amplitude_error", std::hypot(p, q * omega) - 1.0);
    }
  }
}

}  // namespace seam
