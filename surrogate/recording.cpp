#include "surrogate/recording.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/units.hpp"
#include "surrogate/recording_readers.hpp"

namespace seam {
namespace {

std::string list_signals(const std::vector<Signal>& signals) {
  std::vector<std::string> named;
  for (const Signal& signal : signals) {
    if (signal.name.empty()) continue;
    named.push_back(fmt::format("{} ({})", signal.name, signal.unit.empty() ? "-" : signal.unit));
  }
  return fmt::to_string(fmt::join(named, ", "));
}

bool have_same_units(const std::vector<Signal>& first, const std::vector<Signal>& second) {
  return std::ranges::equal(first, second, {}, &Signal::unit, &Signal::unit);
}

std::string describe_kind(const ModelLayout& layout) {
  return fmt::format("{}{}{}", summarise(layout), layout.base_motion ? ", as base motion" : "",
                     layout.has_time ? "" : ", without time");
}

void reverse_output(Recording& recording, const std::string& name) {
  const std::vector<std::string> names = names_of(recording.layout.outputs);
  const auto output = find_name(names, name);
  if (!output) {
    throw Error(ErrorKind::input, "--reverse has '{}'; expected an output of {}: {}.", name,
                recording.source, list_names(names));
  }
  for (std::size_t i = *output; i < recording.outputs.size(); i += names.size())
    recording.outputs[i] = -recording.outputs[i];
}

/// A deformation's rates follow from its displacement, but its displacement from nothing else.
void match_displacements(Recording& recording, const ModelLayout& wanted) {
  for (std::size_t axis = 0; axis < wanted.axes && !wanted.base_motion; ++axis) {
    const std::size_t u = Shape::displacement(axis);
    if (wanted.channels[u].name.empty()) {
      for (std::size_t i = u; i < recording.readings.size(); i += wanted.reading_size())
        recording.readings[i] = 0.0;
    } else if (recording.layout.channels[u].name.empty()) {
      throw Error(ErrorKind::input,
                  "{} holds {}, and no displacement; expected one such as '{}'. Add that column.",
                  recording.source, summarise(recording.layout), wanted.channels[u].name);
    }
  }
}

}  // namespace

Recording read_recording(const std::filesystem::path& source, const DataOptions& options,
                         const ModelLayout* wanted) {
  std::error_code ignored;
  Recording recording = std::filesystem::is_directory(source, ignored)
                            ? read_run_recording(source, options, wanted)
                            : read_table_recording(source, options, wanted);
  if (recording.rows() == 0)
    throw Error(ErrorKind::input, "{} holds no steps. Give a test that ran.", recording.source);
  for (const std::string& name : options.reversed) reverse_output(recording, name);
  ModelLayout& layout = recording.layout;
  if (options.ignore_time || (wanted != nullptr && !wanted->has_time)) layout.has_time = false;
  if (!layout.has_time) recording.step = 0.0;
  if (layout.base_motion && !layout.has_time) {
    throw Error(ErrorKind::input, "{}: the motion of a base needs time. Give a column of times.",
                recording.source);
  }
  if (wanted == nullptr) return recording;
  if (layout.axes != wanted->axes || layout.has_time != wanted->has_time ||
      layout.base_motion != wanted->base_motion ||
      !have_same_units(layout.channels, wanted->channels) ||
      !have_same_units(layout.outputs, wanted->outputs)) {
    throw Error(
        ErrorKind::input,
        "{} holds {}; expected {}. Add what it lacks, or name its columns with --inputs and "
        "--output.",
        recording.source, describe_kind(layout), describe_kind(*wanted));
  }
  match_displacements(recording, *wanted);
  layout = *wanted;
  return recording;
}

std::string summarise(const ModelLayout& layout) {
  return list_signals(layout.channels) + " -> " + list_signals(layout.outputs);
}

std::string channel_name(const ModelLayout& layout, std::size_t channel) {
  if (!layout.channels[channel].name.empty()) return layout.channels[channel].name;
  std::string what = std::array{"displacement", "velocity", "acceleration"}[channel % 3];
  if (layout.axes == 1) return what;
  std::size_t axis = 0;
  for (const Point& point : layout.points) {
    for (const Dof dof : point.dofs) {
      if (axis++ == channel / 3) return fmt::format("{} of {} {}", what, point.name, name_of(dof));
    }
  }
  return fmt::format("{} of axis {}", what, channel / 3 + 1);
}

void add_axis(Dimension dimension, std::vector<Signal>& channels) {
  for (int order = 0; order < 3; ++order, dimension = dimension / Dimension{.time = 1})
    channels.push_back({.unit = si_unit(dimension)});
}

void fill_reading(const std::vector<Dof>& dofs, const Motion& motion, const Vector3& ground,
                  std::span<const double> inputs, std::span<double> reading) {
  const std::span<double> grounds = reading.last(dofs.size());
  for (std::size_t axis = 0; axis < dofs.size(); ++axis) {
    reading[Shape::displacement(axis)] = motion.displacement[axis];
    reading[Shape::velocity(axis)] = motion.velocity[axis];
    reading[Shape::acceleration(axis)] = motion.acceleration[axis];
    grounds[axis] = is_rotation(dofs[axis]) ? 0.0 : ground[axis_of(dofs[axis])];
  }
  std::ranges::copy(inputs, reading.subspan(3 * dofs.size()).begin());
}

}  // namespace seam
