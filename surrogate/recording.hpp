#pragma once

#include <filesystem>
#include <optional>

#include "core/substructure.hpp"
#include "surrogate/training_set.hpp"

namespace seam {

/// In training: of motions, of other inputs, and of outputs.
constexpr std::size_t most_axes = 12;

/// What a model takes and gives, by name and SI unit.
struct ModelLayout {
  /// One for each channel of a sample (see Shape). The name is that of the column that it came
  /// from, and is empty if there was none.
  std::vector<Signal> channels;
  std::vector<Signal> outputs;
  std::size_t axes = 0;
  /// The axes as DOFs. Empty unless the model takes motion and gives the force along each axis.
  std::vector<Point> points;
  bool has_time = true;
  /// The motion is the absolute motion of the specimen's base, and not its deformation.
  bool base_motion = false;

  Shape shape() const { return {axes, channels.size() - 3 * axes, outputs.size()}; }
  std::vector<Signal> inputs() const {
    return {channels.begin() + static_cast<std::ptrdiff_t>(3 * axes), channels.end()};
  }
  /// A *reading* is what is known of one moment, before any filter: a sample of the motion relative
  /// to the ground, followed by the ground's acceleration along each axis.
  std::size_t reading_size() const { return channels.size() + axes; }
  std::size_t ground(std::size_t axis) const { return channels.size() + axis; }
  /// Whether the data gave the acceleration itself.
  bool has_acceleration(std::size_t axis) const {
    return has_time && !channels[Shape::acceleration(axis)].name.empty();
  }
  /// Absolute for a base, and relative for a deformation.
  double felt_acceleration(std::span<const double> reading, std::size_t axis) const {
    return reading[Shape::acceleration(axis)] + (base_motion ? reading[ground(axis)] : 0.0);
  }
};

/// One test of a specimen, evenly sampled, in SI units.
struct Recording {
  std::string source;
  ModelLayout layout;
  double step = 0.0;  ///< 0 without time.
  Vector readings;    ///< Row after row.
  Vector outputs;

  std::size_t rows() const { return outputs.size() / layout.outputs.size(); }
};

/// What the user says of the data. Whatever is left out is found from the columns' units.
struct DataOptions {
  std::vector<std::string> inputs;   ///< Columns, by name.
  std::vector<std::string> outputs;  ///< Likewise.
  std::vector<std::string> units;    ///< "COLUMN=UNIT", for columns whose header has none.
  std::optional<bool> base_motion;
  bool ignore_time = false;
  std::optional<std::string> substructure;  ///< Of a run.
  std::vector<std::string> reversed;        ///< Outputs whose sign is to be turned.
};

/// Reads a table, or the folder of a run. With `wanted`, the recording has that layout, even if its
/// columns have other names. Throws Error (input).
Recording read_recording(const std::filesystem::path& source, const DataOptions& options,
                         const ModelLayout* wanted = nullptr);

/// "displacement (m), voltage (V) -> force (N)"
std::string summarise(const ModelLayout& layout);

/// The channel's own name, or else the name of what it is.
std::string channel_name(const ModelLayout& layout, std::size_t channel);

/// Fills `reading`, whose size is the layout's, from motion at its DOFs.
void fill_reading(const std::vector<Dof>& dofs, const Motion& motion, const Vector3& ground,
                  std::span<const double> inputs, std::span<double> reading);

}  // namespace seam
