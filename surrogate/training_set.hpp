#pragma once

#include <cstdint>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace seam {

/// What a model sees and answers at one time. A *sample* holds the displacement, velocity and
/// acceleration of the first axis, then those of each further axis, then the named inputs. All is
/// in SI. A channel that the data lack is always zero.
struct Shape {
  std::size_t axes = 1;
  std::size_t inputs = 0;
  std::size_t outputs = 1;

  std::size_t channels() const { return 3 * axes + inputs; }
  static std::size_t displacement(std::size_t axis) { return 3 * axis; }
  static std::size_t velocity(std::size_t axis) { return 3 * axis + 1; }
  static std::size_t acceleration(std::size_t axis) { return 3 * axis + 2; }
  std::size_t input(std::size_t index) const { return 3 * axes + index; }
};

/// One test, evenly sampled. A model starts it in its state of rest, though a laboratory's record
/// may begin in motion.
struct Sequence {
  double step = 0.0;  ///< 0 for data without time.
  Vector samples;     ///< One sample a row, row after row.
  Vector targets;     ///< The outputs, likewise.
  /// For each row, whether it lies in a block of time that is kept for validation. A model runs
  /// through such rows, but is not fitted to their targets.
  std::vector<bool> held_out;

  std::size_t rows() const { return held_out.size(); }
};

/// Every sequence counts the same, however many rows it has.
struct TrainingSet {
  Shape shape;
  /// The motion is the absolute motion of the specimen's base, and not its deformation.
  bool base_motion = false;
  std::vector<Sequence> sequences;
  bool rings = false;  ///< The specimen swings on for many cycles after its base has stopped.
};

struct TrainingOptions {
  bool paper_recipe = false;  ///< The published method and sizes, in place of Seam's own.
  std::uint64_t seed = 1;
  std::size_t window = 0;           ///< Of an LSTM, in samples; 0 for the recipe's.
  std::vector<std::size_t> layers;  ///< The units in each of its layers; empty for the recipe's.
  bool allow_active = false;  ///< The forces' signs are right, though the specimen is not passive.
};

}  // namespace seam
