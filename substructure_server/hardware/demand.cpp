#include "substructure_server/hardware/demand.hpp"

#include <fmt/core.h>

#include "core/files/column_names.hpp"

namespace seam::lab {
namespace {

void compare(const std::string& actuator, const char* quantity, const std::string& unit,
             Range needed, Range limit, Remarks& remarks) {
  // The side that alone passes its limit, or else the larger.
  const bool is_one_sided = limit.holds(needed.least) != limit.holds(needed.most);
  const bool is_low = is_one_sided ? limit.holds(needed.most) : -needed.least > needed.most;
  const double need = is_low ? needed.least : needed.most;
  const double bound = is_low ? limit.least : limit.most;
  const std::string suffix = unit_ending(unit);
  remarks.figures.emplace_back(fmt::format("{}_{}_needed{}", actuator, quantity, suffix), need);
  if (std::isinf(bound)) return;
  remarks.figures.emplace_back(fmt::format("{}_{}_limit{}", actuator, quantity, suffix), bound);
  if (limit.holds(need)) return;
  remarks.warnings.push_back(
      fmt::format("The {} of '{}' reaches {:.4g} {}, past its limit of {:.4g} {}.", quantity,
                  actuator, need, unit, bound, unit));
}

}  // namespace

void compare_with_limits(const Actuator& actuator, const Demand& demand, Remarks& remarks) {
  if (demand.stroke.least > demand.stroke.most) return;
  const Limits& limits = actuator.limits;
  const std::string unit = actuator.displacement_unit();
  compare(actuator.name, "stroke", unit, demand.stroke, limits.stroke, remarks);
  compare(actuator.name, "force", actuator.force_unit(), demand.force, limits.force, remarks);
  if (actuator.controls_force) return;
  compare(actuator.name, "velocity", unit + "/s", Range::within(demand.velocity),
          Range::within(limits.velocity), remarks);
  compare(actuator.name, "increment", unit, Range::within(demand.increment),
          Range::within(limits.increment), remarks);
}

}  // namespace seam::lab
