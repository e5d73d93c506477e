#include "numerical_client/batch/resampling.hpp"

#include <algorithm>
#include <cmath>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/signals/error_measures.hpp"
#include "core/signals/hermite.hpp"

namespace seam {
namespace {

constexpr std::array parts = {&Motion::displacement, &Motion::velocity, &Motion::acceleration};

/// The steps of a history.
struct Grid {
  double step;
  std::size_t rows;

  double duration() const { return static_cast<double>(rows - 1) * step; }
  Vector times() const {
    Vector times(rows);
    for (std::size_t row = 0; row < rows; ++row) times[row] = static_cast<double>(row) * step;
    return times;
  }
};

/// What printing a time to six digits, as OpenSees does, can change it by.
double rounding_of_time(double written) { return 5.001e-6 * std::abs(written); }

/// Makes the times after 0 whole steps at one interval, if they are so but for their rounding. Late
/// in a long history that is a large part of a step, so only their order tells which step is meant.
void even_out(Vector& times, double start, double step) {
  const auto first = std::ranges::find_if(times, [](double time) { return time > 0.0; });
  if (times.end() - first < 2) return;
  const double offset = std::round(first[0] / step);
  const double stride = std::round(first[1] / step) - offset;
  Vector even;
  for (auto time = first; time != times.end(); ++time) {
    even.push_back((offset + stride * static_cast<double>(even.size())) * step);
    if (std::abs(even.back() - *time) > rounding_of_time(*time + start)) return;
  }
  std::ranges::copy(even, first);
}

/// Times from the start of the history. Those that are all steps, but for their rounding, become
/// exactly so: differences would magnify it.
Vector history_times(const Vector& written, double start, double step) {
  Vector times = written;
  Vector steps = written;
  bool are_steps = true;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double rounding = std::min(rounding_of_time(written[i]), 0.05 * step);
    times[i] -= start;
    steps[i] = std::round(times[i] / step) * step;
    if (times[i] <= rounding) times[i] = steps[i] = times[i] < -rounding ? -step : 0.0;
    are_steps = are_steps && std::abs(times[i] - steps[i]) <= rounding;
  }
  if (are_steps) times = steps;
  even_out(times, start, step);
  return times;
}

void check_coverage(const Vector& times, const std::filesystem::path& file, Grid grid,
                    double longest_interval) {
  const std::string name = file.filename().string();
  double last = 0.0;
  for (const double time : times) {
    if (time < last && last > 0.0) {
      throw Error(ErrorKind::numerical,
                  "In {}, time goes back from {:.7g} s. Write only the dynamic analysis there.",
                  name, last);
    }
    if (last < grid.duration() && time - last > 1.01 * longest_interval) {
      throw Error(
          ErrorKind::numerical,
          "The output in {} is too coarse: there is none from t = {:.7g} s to {:.7g} s. Have "
          "the solver write at least every {:.7g} s, or give output.longest_interval.",
          name, last, time, longest_interval);
    }
    last = std::max(time, 0.0);
  }
  if (last < grid.duration() - 0.05 * grid.step) {
    throw Error(
        ErrorKind::numerical,
        "The output in {} ends early, at t = {:.7g} s of {:.7g} s. The solver may have failed "
        "to converge, or reached its limit of increments.",
        name, last, grid.duration());
  }
  if (last > grid.duration() + 1.01 * longest_interval) {
    throw Error(ErrorKind::numerical,
                "The output in {} goes on to t = {:.7g} s, past the history's {:.7g} s, so it may "
                "not start with the history. If a static step comes first, give its end as "
                "output.start_time; otherwise have the solver stop at {{{{duration}}}}.",
                name, last, grid.duration());
  }
}

/// Drops the rows before t = 0 and, unless `keeps_start`, those at it.
void drop_early_rows(Samples& samples, bool keeps_start) {
  const auto is_kept = [&](double time) { return time > 0.0 || (keeps_start && time == 0.0); };
  const auto count = std::ranges::find_if(samples.times, is_kept) - samples.times.begin();
  samples.times.erase(samples.times.begin(), samples.times.begin() + count);
  for (Vector& values : samples.values) values.erase(values.begin(), values.begin() + count);
}

/// Leaves the history's own part of `output`, timed from its start. A static step before it may
/// have written displacements and no rates.
void cut_to_history(SolverOutput& output, double start, Grid grid, double longest) {
  bool all_have_start = true;
  for (Samples& samples : output) {
    if (samples.times.empty()) continue;
    samples.times = history_times(samples.times, start, grid.step);
    check_coverage(samples.times, samples.file, grid, longest);
    all_have_start = all_have_start && std::ranges::count(samples.times, 0.0) > 0;
  }
  for (Samples& samples : output) {
    drop_early_rows(samples, all_have_start);
    if (samples.times.empty() || samples.times == output[0].times) continue;
    throw Error(ErrorKind::numerical,
                "The displacements and their rates in {} were written at different times. Have the "
                "solver write them together.",
                samples.file.filename().string());
  }
}

/// The outputs to use. Those closer than `spacing` are thinned, since their
/// differences would hold more rounding than motion.
std::vector<std::size_t> rows_to_use(const Vector& times, double spacing) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double last = rows.empty() ? 0.0 : times[rows.back()];
    const bool is_repeat = !rows.empty() && times[row] == last;
    const bool is_near = times[row] > 0.0 && times[row] - last < 0.95 * spacing;
    const bool is_last = row + 1 == times.size();
    if (is_repeat || (is_near && is_last && last > 0.0)) rows.pop_back();
    if (is_repeat || !is_near || is_last) rows.push_back(row);
  }
  return rows;
}

/// Sets values[end] to lie on the straight line through the next two values inwards.
void extend_to(std::size_t end, const Vector& times, Vector& values) {
  if (values.size() < 4) return;
  const std::size_t near = end == 0 ? 1 : end - 1;
  const std::size_t far = end == 0 ? 2 : end - 2;
  values[end] =
      std::lerp(values[near], values[far], (times[end] - times[near]) / (times[far] - times[near]));
}

/// The slope, or the second derivative, of the parabola through each value and its neighbours.
Vector derivative(const Vector& times, const Vector& values, int order) {
  const std::size_t count = times.size();
  Vector result(count);
  const auto slope = [&](std::size_t i) {
    return (values[i + 1] - values[i]) / (times[i + 1] - times[i]);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = count > 2 ? std::clamp<std::size_t>(i, 1, count - 2) - 1 : 0;
    const double bend =
        count > 2 ? (slope(first + 1) - slope(first)) / (times[first + 2] - times[first]) : 0.0;
    result[i] = order == 2
                    ? 2.0 * bend
                    : slope(first) + bend * (2.0 * times[i] - times[first] - times[first + 1]);
  }
  if (order == 2) {
    extend_to(0, times, result);
    extend_to(count - 1, times, result);
  }
  return result;
}

/// The motion of one DOF at other times. Both lists of times rise.
Motion interpolate(const Vector& times, const Motion& motion, const Vector& wanted) {
  if (times == wanted) return motion;
  const auto& [u, v, a] = motion;
  Motion result = Motion::at_rest(wanted.size());
  std::size_t i = 0;
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    while (i + 2 < times.size() && times[i + 1] <= wanted[row]) ++i;
    const double interval = times[i + 1] - times[i];
    const double share = (wanted[row] - times[i]) / interval;
    result.displacement[row] =
        Hermite(u[i], v[i], u[i + 1], v[i + 1], interval).displacement(share);
    result.velocity[row] = Hermite(v[i], a[i], v[i + 1], a[i + 1], interval).displacement(share);
    result.acceleration[row] = std::lerp(a[i], a[i + 1], share);
  }
  return result;
}

/// The outputs that are used, with one at t = 0 even if the solver wrote none.
struct Knots {
  std::vector<std::size_t> rows;
  Vector times;

  Knots(const Vector& all_times, double spacing) : rows(rows_to_use(all_times, spacing)) {
    if (rows.empty() || all_times[rows[0]] > 0.0) times.push_back(0.0);
    for (const std::size_t row : rows) times.push_back(all_times[row]);
  }
  std::size_t added() const { return times.size() - rows.size(); }
};

/// The displacement at t = 0, from the first two outputs after it. It is 0 unless they lie too near
/// each other for a move from there, as where a static step has left the point displaced.
double start_before(const Vector& times, const Vector& values) {
  if (values.size() < 2 || times[1] == times[0]) return 0.0;
  // From rest, the way gone grows as the square of the time.
  const double gone = (values[1] - values[0]) / (std::pow(times[1] / times[0], 2) - 1.0);
  const bool is_displaced = std::abs(values[0]) > 10.0 * std::abs(gone) &&
                            std::abs(values[0]) > 2.0 * std::abs(values[1] - values[0]);
  return is_displaced ? values[0] - gone : 0.0;
}

Motion absolute_motion(const SolverOutput& output, std::size_t dof, const Knots& knots,
                       const Motion& ground) {
  Motion motion;
  for (std::size_t order = 0; order < 3; ++order) {
    if (output[order].times.empty()) continue;
    Vector& values = motion.*parts[order];
    values.resize(knots.times.size());
    for (std::size_t i = knots.added(); i < values.size(); ++i) {
      values[i] = output[order].values[dof][knots.rows[i - knots.added()]] +
                  (output[order].is_absolute ? 0.0 : (ground.*parts[order])[i]);
    }
  }
  auto& [u, v, a] = motion;
  if (knots.added() > 0) u[0] = start_before(output[0].times, output[0].values[dof]);
  if (a.empty()) {
    a = v.empty() ? derivative(knots.times, u, 2) : derivative(knots.times, v, 1);
  } else if (knots.added() > 0) {
    extend_to(0, knots.times, a);
  }
  if (v.empty()) {
    v = derivative(knots.times, u, 1);
    v[0] = 0.0;
  }
  return motion;
}

/// The least spacing at which the rounding of printed displacements stays a small part of their
/// second differences. Left in, it changes from pass to pass, and the residual cannot fall below
/// it.
double quiet_spacing(const Samples& displacement, const Knots& coarse) {
  constexpr double noise_allowed = 0.003;
  double spacing = 0.0;
  for (const Vector& values : displacement.values) {
    Vector picked(coarse.added(), start_before(displacement.times, values));
    for (const std::size_t row : coarse.rows) picked.push_back(values[row]);
    const double usual =
        measure_error(derivative(coarse.times, picked, 2), Vector(picked.size())).rmse;
    // Three roundings, weighted 1, -2 and 1.
    const double noise = std::sqrt(6.0 / 12.0) * displacement.rounding * largest_magnitude(values);
    if (usual > 0.0) spacing = std::max(spacing, std::sqrt(noise / (noise_allowed * usual)));
  }
  return spacing;
}

}  // namespace

GroundHistory integrate_ground(const LoadHistory& history) {
  GroundHistory ground;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    auto& [u, v, a] = ground[axis] = Motion::at_rest(history.steps());
    for (std::size_t row = 0; row < a.size(); ++row) {
      a[row] = history.ground_acceleration[3 * row + axis];
      if (row == 0) continue;
      v[row] = v[row - 1] + 0.5 * history.step * (a[row - 1] + a[row]);
      u[row] = u[row - 1] + 0.5 * history.step * (v[row - 1] + v[row]);
    }
  }
  return ground;
}

Motion resample(SolverOutput output, const OutputLayout& layout, const std::vector<Dof>& dofs,
                double step, const GroundHistory& ground) {
  const Grid grid{step, ground[0].acceleration.size()};
  // 20 ms is the step of the coarsest records.
  const double longest = layout.longest_interval.value_or(std::clamp(0.02, step, 10.0 * step));
  cut_to_history(output, layout.start_time, grid, longest);
  const Vector& times = output[0].times;

  double spacing = step;
  if (output[1].times.empty() && output[2].times.empty()) {
    const double quiet = std::min(quiet_spacing(output[0], Knots(times, longest)), longest);
    spacing = step * std::max(std::round(quiet / step), 1.0);
  }
  const Knots knots(times, spacing);
  const Vector steps = grid.times();
  const Motion still = Motion::at_rest(grid.rows);
  Motion result = Motion::at_rest(grid.rows * dofs.size());
  for (std::size_t dof = 0; dof < dofs.size(); ++dof) {
    const Motion& base = is_rotation(dofs[dof]) ? still : ground[axis_of(dofs[dof])];
    const Motion at_knots =
        absolute_motion(output, dof, knots, interpolate(steps, base, knots.times));
    const Motion absolute = interpolate(knots.times, at_knots, steps);
    for (const auto part : parts) {
      for (std::size_t row = 0; row < grid.rows; ++row) {
        (result.*part)[row * dofs.size() + dof] = (absolute.*part)[row] - (base.*part)[row];
      }
    }
  }
  return result;
}

}  // namespace seam
