#include "core/drive/plan.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

std::vector<Axis> axes_of(const Description& description) {
  std::vector<Axis> axes;
  for (const Point& point : description.points) {
    for (const Dof dof : point.dofs)
      axes.push_back({axes.size(), dof, point.name + "_" + name_of(dof)});
  }
  return axes;
}

/// A name is "top.ux", or "ux" for that DOF of every point, or "top" for all of its DOFs, or "all".
void mark_driven(const std::vector<std::string>& names, const Description& description,
                 std::vector<Axis>& axes) {
  std::vector<std::string> known;
  for (const Point& point : description.points) {
    for (const Dof dof : point.dofs) known.push_back(point.name + "." + name_of(dof));
  }
  if (names.empty() && axes.size() > 1) {
    throw Error(ErrorKind::input,
                "The node has {} DOFs: {}. Name each that should move with --dof, or give --dof "
                "all. The others are held at zero.",
                axes.size(), list_names(known));
  }
  for (const std::string& name : names.empty() ? std::vector<std::string>{"all"} : names) {
    const std::string wanted = lower_case(name);
    bool is_known = false;
    for (Axis& axis : axes) {
      const std::string full = lower_case(known[axis.index]);
      if (wanted == "all" || wanted == full || wanted == lower_case(axis.label) ||
          wanted == name_of(axis.dof) || wanted == full.substr(0, full.rfind('.'))) {
        is_known = axis.is_driven = true;
      }
    }
    if (!is_known)
      throw Error(ErrorKind::input, "--dof: the node has no '{}'. {}", name,
                  suggest_name(known, name));
  }
}

/// Only a simulation may be moved by amounts that nobody chose.
void choose_default_history(const Description& description, DriveRequest& request) {
  if (description.is_hardware || !description.can_revert) {
    throw Error(ErrorKind::input,
                "Say how the node should move: --sine, --sweep, --noise or --cyclic with "
                "--amplitude, or --table or --record. For example: --sine 0.5 --amplitude 5mm");
  }
  request.noise = "0.1:10";
  if (!request.amplitude)
    request.amplitude = description.needs_ground_motion ? "0.5,1,2,4m/s2" : "1,3,10,20mm";
  spdlog::info("No history is given, so this is --noise {} --amplitude {}", *request.noise,
               *request.amplitude);
}

/// "1" is held; "0,1,2" are taken in turn; "0:2" gives random levels between the two.
Vector input_history(const DriveRequest& request, const Signal& input, std::string_view text,
                     const DrivePlan& plan, Random& random) {
  const bool is_random = text.find(':') != std::string_view::npos;
  const std::string flag = "--input " + input.name;
  const std::vector<Quantity> levels = parse_quantities(flag, text, is_random ? ':' : ',');
  const std::optional<Unit> unit = parse_unit(input.unit);
  for (const Quantity& level : levels) {
    if (level.dimension && *level.dimension != unit.value_or(Unit{}).dimension) {
      throw Error(ErrorKind::input, "{} is '{}'; expected values in the input's own unit, '{}'.",
                  flag, text, input.unit);
    }
  }
  if (is_random && levels.size() != 2) {
    throw Error(ErrorKind::input, "{} is '{}'; expected LOW:HIGH, such as 0:2.25.", flag, text);
  }
  const double equal_share = static_cast<double>(plan.rows()) / static_cast<double>(levels.size());
  const double steps_held =
      request.hold || is_random ? request.hold.value_or(0.5) / plan.step : equal_share;
  Vector values(plan.rows());
  std::size_t changes = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (static_cast<double>(row) + 1e-6 < static_cast<double>(changes) * steps_held) {
      values[row] = values[row - 1];
    } else {
      values[row] = is_random ? random.uniform(levels[0].in_si, levels[1].in_si)
                              : levels[changes % levels.size()].in_si;
      ++changes;
    }
  }
  return values;
}

void plan_inputs(const DriveRequest& request, const Description& description, DrivePlan& plan) {
  const std::vector<std::string> names = names_of(description.inputs);
  Random random(~static_cast<std::uint64_t>(request.seed.value_or(1)));
  for (const std::string& text : request.inputs) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorKind::input, "--input is '{}'; expected NAME=VALUE, such as voltage=1.",
                  text);
    }
    const std::string name = text.substr(0, equals);
    const std::optional<std::size_t> index = find_name(names, name);
    if (!index)
      throw Error(ErrorKind::input, "--input: the node has no input '{}'. {}", name,
                  suggest_name(names, name));
    plan.inputs[*index] =
        input_history(request, description.inputs[*index], text.substr(equals + 1), plan, random);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!plan.inputs[i].empty()) continue;
    const std::optional<double> value = description.inputs[i].default_value;
    if (!value)
      throw Error(ErrorKind::input, "The node needs its input '{0}'. Add --input {0}=VALUE.",
                  names[i]);
    plan.inputs[i].assign(plan.rows(), *value);
  }
}

}  // namespace

std::size_t DrivePlan::rows() const {
  std::size_t rows = 0;
  for (const Axis& axis : axes) rows = std::max(rows, axis.waveform.size());
  return rows;
}

History DrivePlan::slice(std::size_t first, std::size_t count) const {
  History history{.step = step,
                  .first_step = static_cast<std::int64_t>(first),
                  .motion = Motion::at_rest(count * axes.size()),
                  .ground_acceleration = Vector(3 * count)};
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t at = first + row;
    for (const Axis& axis : axes) {
      if (at >= axis.waveform.size()) continue;
      if (shakes_base) {
        history.ground_acceleration[3 * row + axis_of(axis.dof)] = axis.waveform.value[at];
        continue;
      }
      const std::size_t cell = row * axes.size() + axis.index;
      history.motion.displacement[cell] = axis.waveform.value[at];
      history.motion.velocity[cell] = axis.waveform.rate[at];
      history.motion.acceleration[cell] = axis.waveform.second_rate[at];
    }
    for (const Vector& input : inputs) history.inputs.push_back(input[at]);
  }
  return history;
}

void check_plan_size(double steps, std::size_t axes) {
  constexpr double most_values = 5e7;
  if (!(steps * static_cast<double>(axes) <= most_values)) {
    throw Error(ErrorKind::input,
                "The test would take {:.3g} steps on {} DOFs; the limit is {:g} million in all. "
                "Shorten it, or give a longer --step.",
                steps, axes, most_values / 1e6);
  }
}

DrivePlan plan_drive(DriveRequest request, const Description& description) {
  request.check();
  if (!request.names_a_history()) choose_default_history(description, request);
  DrivePlan plan{.axes = axes_of(description),
                 .inputs = std::vector<Vector>(description.inputs.size())};
  if (plan.axes.empty()) throw Error(ErrorKind::input, "The node has no DOFs to move.");
  if (!request.table || request.column || !request.dofs.empty())
    mark_driven(request.dofs, description, plan.axes);
  if (request.table) {
    plan_table(request, description, plan);
  } else if (request.record) {
    plan_record(request, plan);
  } else {
    plan_waveforms(request, plan);
  }
  if (plan.shakes_base && !description.needs_ground_motion) {
    throw Error(ErrorKind::input,
                "The node ({}) holds no mass that shaking would move. Impose displacements, as in "
                "--amplitude 10mm; or put it in a structure and shake that with seam run.",
                description.kind);
  }
  plan_inputs(request, description, plan);
  return plan;
}

}  // namespace seam
