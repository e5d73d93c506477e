#include <algorithm>
#include <functional>
#include <utility>

#include "core/drive/plan.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

constexpr double usual_step = 0.001;
constexpr double usual_shaking_step = 0.005;
constexpr double usual_duration = 20.0;
constexpr double usual_period = 4.0;
constexpr std::int64_t usual_sine_cycles = 5;
constexpr std::int64_t usual_protocol_cycles = 2;

/// What is played once for each amplitude.
struct Pattern {
  double highest_frequency = 0.0;
  double duration = 0.0;
  std::function<Waveform(double amplitude, double step, Random& random)> make;
};

std::vector<double> parse_frequencies(std::string_view flag, std::string_view text,
                                      char separator) {
  std::vector<double> frequencies;
  for (const Quantity& item : parse_quantities(flag, text, separator)) {
    if (item.in_si < 0.0 ||
        (item.dimension && *item.dimension != dimension::none / dimension::time)) {
      throw Error(ErrorKind::input, "{} is '{}'; expected frequencies in Hz.", flag, text);
    }
    frequencies.push_back(item.in_si);
  }
  return frequencies;
}

Band parse_band(std::string_view flag, std::string_view text) {
  const std::vector<double> ends = text.find(':') == std::string_view::npos
                                       ? std::vector<double>{}
                                       : parse_frequencies(flag, text, ':');
  if (ends.size() != 2 || ends[0] == ends[1]) {
    throw Error(ErrorKind::input,
                "{} is '{}'; expected two different frequencies in Hz, such as 0.1:10.", flag,
                text);
  }
  return {ends[0], ends[1]};
}

Pattern sine_pattern(const DriveRequest& request) {
  const std::vector<double> frequencies = parse_frequencies("--sine", *request.sine, ',');
  const auto cycles_at = [duration = request.duration, cycles = request.cycles](double frequency) {
    return duration ? *duration * frequency - 2.0
                    : static_cast<double>(cycles.value_or(usual_sine_cycles));
  };
  Pattern pattern{.highest_frequency = std::ranges::max(frequencies)};
  for (const double frequency : frequencies) {
    if (frequency == 0.0 || cycles_at(frequency) < 0.0) {
      throw Error(ErrorKind::input,
                  "--sine: {} Hz leaves no time for a cycle to fade in and one to fade out. Raise "
                  "it, or the --duration.",
                  frequency);
    }
    pattern.duration += (cycles_at(frequency) + 2.0) / frequency;
  }
  pattern.make = [=](double amplitude, double step, Random&) {
    Waveform all;
    for (const double frequency : frequencies)
      all.append(sine_wave(amplitude, frequency, cycles_at(frequency), step));
    return all;
  };
  return pattern;
}

Pattern pattern_of(const DriveRequest& request) {
  if (request.sine) return sine_pattern(request);
  if (request.cyclic) {
    const std::int64_t cycles = request.cycles.value_or(usual_protocol_cycles);
    const double period = request.period.value_or(usual_period);
    return {2.0 / period, static_cast<double>(cycles) * period,
            [=](double amplitude, double step, Random&) {
              return reversed_cycles(amplitude, cycles, period, step);
            }};
  }
  const double duration = request.duration.value_or(usual_duration);
  const bool is_sweep = request.sweep.has_value();
  const Band band =
      is_sweep ? parse_band("--sweep", *request.sweep) : parse_band("--noise", *request.noise);
  // The fades at the ends must be resolved too.
  return {std::max({band.from, band.to, 2.0 / duration}), duration,
          [=](double amplitude, double step, Random& random) {
            return is_sweep ? sine_sweep(amplitude, band, duration, step)
                            : band_limited_noise(amplitude, band, duration, step, random);
          }};
}

std::vector<Quantity> parse_amplitudes(const DriveRequest& request) {
  constexpr std::string_view forms = "such as 15mm, 0.5deg, or 0.3g to shake the base";
  if (!request.amplitude)
    throw Error(ErrorKind::input, "Add --amplitude, with its unit, {}.", forms);
  std::vector<Quantity> amplitudes = parse_quantities("--amplitude", *request.amplitude, ',');
  for (const Quantity& amplitude : amplitudes) {
    const auto is = [&](Dimension dimension) { return amplitude.dimension == dimension; };
    const bool shakes = amplitudes.front().dimension == dimension::acceleration;
    if (shakes ? !is(dimension::acceleration) : !is(dimension::length) && !is(dimension::angle)) {
      throw Error(ErrorKind::input,
                  "--amplitude is '{}'; expected displacements, or else accelerations, with their "
                  "unit, {}.",
                  *request.amplitude, forms);
    }
  }
  return amplitudes;
}

double choose_step(const DriveRequest& request, double highest_frequency, bool shakes_base) {
  constexpr double fewest_steps_a_cycle = 8.0;
  double step = shakes_base ? usual_shaking_step : usual_step;
  while (step * highest_frequency > 0.051) step /= 2.0;
  step = request.step.value_or(step);
  if (step * highest_frequency * fewest_steps_a_cycle > 1.0 + 1e-9) {
    throw Error(ErrorKind::input,
                "--step {} is too long for motion at {:g} Hz; expected at most {:.3g}.", step,
                highest_frequency, 1.0 / (highest_frequency * fewest_steps_a_cycle));
  }
  return step;
}

/// The ground has one acceleration in each direction, which the first DOF along it stands for.
void keep_one_axis_a_direction(DrivePlan& plan) {
  std::array<bool, 3> is_taken{};
  for (Axis& axis : plan.axes) {
    axis.is_driven = axis.is_driven && !is_rotation(axis.dof) &&
                     !std::exchange(is_taken[axis_of(axis.dof)], true);
  }
  if (std::ranges::count(is_taken, true) == 0) {
    throw Error(ErrorKind::input,
                "The base can only be shaken along ux, uy or uz. Name one with --dof.");
  }
}

}  // namespace

void plan_waveforms(const DriveRequest& request, DrivePlan& plan) {
  const Pattern pattern = pattern_of(request);
  const std::vector<Quantity> amplitudes = parse_amplitudes(request);
  plan.shakes_base = amplitudes.front().dimension == dimension::acceleration;
  if (plan.shakes_base) keep_one_axis_a_direction(plan);
  plan.step = choose_step(request, pattern.highest_frequency, plan.shakes_base);
  check_plan_size(pattern.duration * static_cast<double>(amplitudes.size()) / plan.step,
                  std::ranges::count_if(plan.axes, &Axis::is_driven));
  Random random(request.seed.value_or(1));
  for (Axis& axis : plan.axes) {
    if (!axis.is_driven) continue;
    for (const Quantity& amplitude : amplitudes) {
      if ((amplitude.dimension == dimension::angle) != is_rotation(axis.dof)) continue;
      axis.waveform.append(pattern.make(amplitude.in_si, plan.step, random));
    }
    if (axis.waveform.size() == 0) {
      throw Error(ErrorKind::input,
                  "--amplitude has no {} for {}. Add one, as in 10mm,0.5deg, or choose other DOFs "
                  "with --dof.",
                  is_rotation(axis.dof) ? "angle" : "length", axis.label);
    }
  }
}

void plan_record(const DriveRequest& request, DrivePlan& plan) {
  Record record = read_record(*request.record, request.record_options);
  if (request.scale) record.scale(*request.scale);
  if (request.pga) record.scale_to(*request.pga);
  plan.shakes_base = true;
  keep_one_axis_a_direction(plan);
  if (std::ranges::count_if(plan.axes, &Axis::is_driven) > 1) {
    throw Error(ErrorKind::input,
                "A record shakes the base in one direction. Name it with --dof, such as --dof ux.");
  }
  plan.step =
      request.step.value_or(record.step / std::ceil(record.step / usual_shaking_step - 1e-9));
  const double steps = std::round(request.duration.value_or(record.duration()) / plan.step);
  check_plan_size(steps, 1);
  Vector& values = std::ranges::find_if(plan.axes, &Axis::is_driven)->waveform.value;
  for (double i = 0.0; i <= steps; ++i) values.push_back(record.at(i * plan.step));
}

}  // namespace seam
