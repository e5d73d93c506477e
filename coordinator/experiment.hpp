#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/layout.hpp"
#include "coordinator/series.hpp"
#include "coordinator/static_stage.hpp"
#include "core/dynamics/corrector.hpp"
#include "core/dynamics/scheme.hpp"
#include "core/signals/record.hpp"
#include "transport/nodes.hpp"

namespace seam {

/// What a command line changes in an experiment.
struct Overrides {
  std::vector<std::string> records;  ///< In place of the experiment's ground motions, one for one.
  std::vector<Record> motions;       ///< As `records`, but already read.
  RecordOptions record_options;
  std::optional<double> scale;
  std::optional<double> pga;
  std::optional<double> step;
  std::optional<double> duration;
  std::optional<std::string> integrator;
  std::vector<std::string> nodes;  ///< Each NAME=FILE_OR_ADDRESS.
  LinkOptions links;
};

struct Analysis {
  std::string integrator;
  bool is_integrator_named = false;  ///< By the file or the command line, and not by default.
  Scheme scheme;
  double step = 0.0;  ///< 0 if there are only static stages.
  std::int64_t steps = 0;
  Convergence convergence;
  double displacement_limit = 100.0;  ///< Past this, in m or rad, the run has diverged.
  bool real_time = false;             ///< Paced by the clock, even with no rig that is.
  double most_missed = 0.02;
  double most_energy_error = 0.2;
  double reference_displacement = 0.01;

  bool is_dynamic() const { return step > 0.0; }
  double time(std::int64_t step_count) const { return static_cast<double>(step_count) * step; }
};

struct GroundMotion {
  Dof direction;
  Record record;  ///< Scaled.
};

/// A force or moment of the dynamic stage: a constant, or a history that is zero beyond its ends.
struct NodalLoad {
  int dof;
  double constant = 0.0;
  std::optional<Series> history;
};

struct SubstructureEntry {
  std::string name;
  Field table;  ///< For the keys that can only be read beside the node's description.
  NodeRequest node;
  std::vector<std::size_t> points;  ///< With `is_between`, one that is the ground is left out.
  bool is_between = false;
  bool specimen = false;
  bool is_replaced = false;  ///< By the command line.

  /// Whether the node gets the difference of two points' motions.
  bool is_relative() const { return is_between && points.size() == 2; }
};

struct OutputChoice {
  std::vector<Field> columns;  ///< Patterns; all columns if there are none.
  std::int64_t every = 1;
};

/// The `[iteration]` table, which only offline iteration reads.
struct IterationChoice {
  static constexpr double least_tolerance = 1e-12;
  static constexpr double most_tolerance = 0.5;
  static constexpr std::int64_t most_runs_limit = 10'000;

  std::vector<std::size_t> structure;  ///< Its substructures. The rest are played.
  double tolerance = 1e-3;
  std::int64_t most_runs = 200;
};

/// An experiment file, checked as far as it can be without its nodes. docs/experiment.md is the
/// reference.
struct Experiment {
  std::filesystem::path file;
  Field top;  ///< Without its points.
  std::string title;
  Layout layout;
  Vector masses;  ///< Lumped, at each DOF.
  Vector initial_displacement;
  Vector initial_velocity;
  std::vector<SubstructureEntry> substructures;
  std::vector<GroundMotion> ground_motions;
  std::vector<NodalLoad> loads;
  std::vector<StaticStage> stages;
  Analysis analysis;
  IterationChoice iteration;
  OutputChoice output;
  LinkOptions links;  ///< Each substructure's request has them too.
};

/// The top table of a TOML file, or of a folder's experiment.toml. Throws Error (input).
Field read_experiment_file(const std::filesystem::path& file);

/// Throws Error (input).
Experiment read_experiment(const std::filesystem::path& file, const Overrides& overrides);
/// Takes the points out of `top`, and so out of its copies.
Experiment read_experiment(Field top, const Overrides& overrides);

}  // namespace seam
