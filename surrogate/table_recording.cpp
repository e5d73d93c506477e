#include <algorithm>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/signals/sampling.hpp"
#include "surrogate/columns.hpp"
#include "surrogate/recording_readers.hpp"

namespace seam {
namespace {

Signal signal_of(const Column& column) { return {column.name, si_unit(column.unit->dimension)}; }

ModelLayout layout_of(const ChosenColumns& columns, bool has_time) {
  ModelLayout layout{.axes = columns.axes.size(),
                     .points = points_of(columns),
                     .has_time = has_time,
                     .base_motion = columns.base_motion};
  for (const ChosenColumns::Axis& axis : columns.axes) {
    add_axis(axis.dimension, layout.channels);
    for (std::size_t order = 0; order < 3; ++order) {
      if (axis.by_order[order] != nullptr)
        layout.channels[layout.channels.size() - 3 + order] = signal_of(*axis.by_order[order]);
    }
  }
  for (const Column* input : columns.inputs) layout.channels.push_back(signal_of(*input));
  for (const Column* output : columns.outputs) layout.outputs.push_back(signal_of(*output));
  return layout;
}

/// A slow test measures its specimen at a standstill: it moves, and yet every rate given is 0.
bool is_slow_test(const ChosenColumns& columns) {
  bool moves = false;
  bool has_rates = false;
  for (const ChosenColumns::Axis& axis : columns.axes) {
    if (const Column* u = axis.by_order[0])
      moves =
          moves || std::ranges::adjacent_find(u->values, std::not_equal_to()) != u->values.end();
    for (const Column* rate : {axis.by_order[1], axis.by_order[2]}) {
      if (rate != nullptr && largest_magnitude(rate->values) > 0.0) return false;
      has_rates = has_rates || rate != nullptr;
    }
  }
  return moves && has_rates && !columns.base_motion;
}

}  // namespace

Recording read_table_recording(const std::filesystem::path& file, const DataOptions& options,
                               const ModelLayout* wanted) {
  Table table = read_table(file);
  apply_units(table, options.units);
  const ChosenColumns columns = choose_columns(table, options, wanted);
  const Column* time = options.ignore_time || is_slow_test(columns) ? nullptr : table.time();
  const Sampling sampling = time != nullptr ? sampling_of(table, *time) : Sampling{};
  Recording recording{file.string(), layout_of(columns, time != nullptr), sampling.step};
  const ModelLayout& layout = recording.layout;

  const auto values_of = [&](const Column* column) {
    return sampling.evenly(table.in_si(*column, column->unit->dimension));
  };
  const auto place = [](const Vector& values, Vector& rows, std::size_t width, std::size_t index) {
    rows.resize(std::max(rows.size(), values.size() * width));
    for (std::size_t row = 0; row < values.size(); ++row) rows[row * width + index] = values[row];
  };
  for (std::size_t i = 0; i < columns.outputs.size(); ++i)
    place(values_of(columns.outputs[i]), recording.outputs, columns.outputs.size(), i);
  const auto place_reading = [&](const Vector& values, std::size_t index) {
    place(values, recording.readings, layout.reading_size(), index);
  };
  for (std::size_t i = 0; i < columns.inputs.size(); ++i)
    place_reading(values_of(columns.inputs[i]), layout.shape().input(i));
  for (std::size_t axis = 0; axis < layout.axes; ++axis) {
    Vector values;
    for (std::size_t order = 0; order < 3; ++order) {
      if (const Column* column = columns.axes[axis].by_order[order])
        values = values_of(column);
      else
        values = time != nullptr && !values.empty() ? derivative(values, sampling.step) : Vector();
      if (!layout.base_motion) place_reading(values, Shape::displacement(axis) + order);
    }
    // A base is known by its acceleration alone, which stands in for the ground's.
    if (layout.base_motion) place_reading(values, layout.ground(axis));
  }
  return recording;
}

}  // namespace seam
