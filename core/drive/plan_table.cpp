#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/drive/plan.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/names.hpp"
#include "core/signals/hermite.hpp"
#include "core/signals/sampling.hpp"

namespace seam {
namespace {

/// A table's columns, in SI and at the test's step.
class TimedTable {
 public:
  TimedTable(const std::filesystem::path& file, std::optional<double> step)
      : table_(read_table(file)) {
    if (const Column* time = table_.time()) {
      table_.in_si(*time, dimension::time);  // The speed of a specimen must not rest on a guess.
      sampling_ = sampling_of(table_, *time);
    } else if (step) {
      table_.refuse_empty_row();
      sampling_.step = *step;
    } else {
      throw Error(ErrorKind::input,
                  "{} has no column of time. Give the seconds between its rows with --step.",
                  file.string());
    }
    step_ = step.value_or(sampling_.step);
  }

  const Table& table() const { return table_; }
  double step() const { return step_; }
  double steps() const { return static_cast<double>(table_.rows()) * sampling_.step / step_; }

  /// Between rows it follows the cubic through their displacements and velocities.
  Waveform motion(const Column& displacement, Dimension dimension, double scale) const {
    const Vector value = read(displacement, dimension, scale);
    const Column* velocity = derivative_of(displacement, "velocity");
    const Column* acceleration = derivative_of(displacement, "acceleration");
    const Dimension per_time = dimension / dimension::time;
    const Vector rate =
        velocity ? read(*velocity, per_time, scale) : derivative(value, sampling_.step);
    const Vector second_rate = acceleration ? read(*acceleration, per_time / dimension::time, scale)
                                            : derivative(rate, sampling_.step);
    Waveform waveform;
    for_each_step(value.size(), [&](std::size_t row, std::size_t next, double share) {
      const Hermite cubic(value[row], rate[row], value[next], rate[next], sampling_.step);
      waveform.value.push_back(cubic.displacement(share));
      waveform.rate.push_back(cubic.velocity(share));
      waveform.second_rate.push_back(std::lerp(second_rate[row], second_rate[next], share));
    });
    return waveform;
  }

  /// An input keeps each row's value until the next.
  Vector input(const Column& column, const Signal& signal) const {
    const std::optional<Unit> unit = parse_unit(signal.unit);
    const Vector rows = unit ? read(column, unit->dimension, 1.0) : sampling_.evenly(column.values);
    Vector values;
    for_each_step(rows.size(),
                  [&](std::size_t row, std::size_t, double) { values.push_back(rows[row]); });
    return values;
  }

 private:
  Vector read(const Column& column, Dimension dimension, double scale) const {
    Vector values = sampling_.evenly(table_.in_si(column, dimension));
    for (double& value : values) value *= scale;
    return values;
  }

  const Column* derivative_of(const Column& displacement, std::string_view word) const {
    constexpr std::string_view replaced = "displacement";
    std::string name = lower_case(displacement.name);
    const std::size_t at = name.rfind(replaced);
    return at == std::string::npos ? nullptr : table_.find(name.replace(at, replaced.size(), word));
  }

  template <typename Visit>
  void for_each_step(std::size_t rows, Visit visit) const {
    constexpr double rounding = 1e-7;
    for (double i = 0.0;; ++i) {
      const double position = i * (step_ / sampling_.step);
      if (position > static_cast<double>(rows - 1) + rounding) return;
      const auto row = static_cast<std::size_t>(position + rounding);
      visit(row, std::min(row + 1, rows - 1), std::max(0.0, position - static_cast<double>(row)));
    }
  }

  Table table_;
  Sampling sampling_;
  double step_ = 0.0;
};

/// For a lone DOF: the column called displacement, or else the only one in a unit that fits.
const Column& only_motion_in(const Table& table, const Axis& axis) {
  if (const Column* named = table.find("displacement"); named && !is_rotation(axis.dof))
    return *named;
  const auto fits = [&](const Column& column) {
    return column.unit && column.unit->dimension == displacement_dimension(axis.dof);
  };
  if (std::ranges::count_if(table.columns, fits) != 1) {
    throw Error(ErrorKind::input,
                "{}: cannot tell which column holds the motion. Choose it with --column, from: {}. "
                "Its header needs a unit, as in displacement_mm.",
                table.file.string(), list_names(names_of(table.columns)));
  }
  return *std::ranges::find_if(table.columns, fits);
}

/// For each axis its column, or null if it is held.
std::vector<const Column*> match_columns(const DriveRequest& request, const Table& table,
                                         std::vector<Axis>& axes) {
  const auto chosen = std::ranges::count_if(axes, &Axis::is_driven);
  std::vector<const Column*> columns(axes.size());
  for (Axis& axis : axes) {
    if (chosen > 0 && !axis.is_driven) continue;
    const std::string name = axis.label + "_displacement";
    const Column* column = request.column ? &table.at(*request.column) : table.find(name);
    if (column == nullptr && (chosen == 1 || axes.size() == 1))
      column = &only_motion_in(table, axis);
    columns[axis.index] = column == nullptr && chosen > 0 ? &table.at(name) : column;
    axis.is_driven = columns[axis.index] != nullptr;
  }
  if (std::ranges::none_of(axes, &Axis::is_driven)) {
    throw Error(ErrorKind::input,
                "{} names none of the node's DOFs. Head each column like {}_displacement_mm, or "
                "choose one DOF with --dof.",
                table.file.string(), axes.front().label);
  }
  return columns;
}

/// How long it takes to reach the first row no faster than the table itself moves. 0 if the move
/// there is no greater than the table's own steps.
double lead_in_time(const Waveform& waveform, double step) {
  constexpr double shortest = 1.0;
  constexpr double longest = 60.0;
  const double distance = std::abs(waveform.value.front());
  const double speed = largest_magnitude(waveform.rate);
  return distance <= speed * step ? 0.0 : std::clamp(1.875 * distance / speed, shortest, longest);
}

void add_lead_in(DrivePlan& plan) {
  double duration = 0.0;
  for (const Axis& axis : plan.axes) {
    if (axis.is_driven) duration = std::max(duration, lead_in_time(axis.waveform, plan.step));
  }
  if (duration == 0.0) return;
  const double steps = std::max(10.0, std::ceil(duration / plan.step));
  check_plan_size(steps, std::ranges::count_if(plan.axes, &Axis::is_driven));
  plan.start_time = -steps * plan.step;
  spdlog::info("The table starts away from zero, so a lead-in of {:g} s comes before it.",
               -plan.start_time);
  for (Axis& axis : plan.axes) {
    if (!axis.is_driven) continue;
    Waveform whole = smooth_move(0.0, axis.waveform.value.front(), -plan.start_time, plan.step);
    whole.append(std::move(axis.waveform));
    axis.waveform = std::move(whole);
  }
  for (Vector& input : plan.inputs) {
    if (!input.empty()) input.insert(input.begin(), static_cast<std::size_t>(steps), input.front());
  }
}

}  // namespace

void plan_table(const DriveRequest& request, const Description& description, DrivePlan& plan) {
  const TimedTable timed(*request.table, request.step);
  plan.step = timed.step();
  const std::vector<const Column*> columns = match_columns(request, timed.table(), plan.axes);
  check_plan_size(timed.steps(), std::ranges::count_if(plan.axes, &Axis::is_driven));
  for (Axis& axis : plan.axes) {
    if (!axis.is_driven) continue;
    axis.waveform = timed.motion(*columns[axis.index], displacement_dimension(axis.dof),
                                 request.scale.value_or(1.0));
  }
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    const Signal& signal = description.inputs[i];
    if (const Column* column = timed.table().find(signal.name))
      plan.inputs[i] = timed.input(*column, signal);
  }
  add_lead_in(plan);
}

}  // namespace seam
