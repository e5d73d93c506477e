#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/substructure.hpp"

namespace seam {

enum class Status { completed, stopped, failed };

const char* name_of(Status status);

/// A column's value of greatest magnitude, with its sign.
struct Peak {
  std::string column;
  double value = 0.0;
  double time = 0.0;
};

/// Where the energy went, in J. docs/methods.md defines the terms.
struct Energies {
  double initial = 0.0;
  double input = 0.0;
  double kinetic = 0.0;
  double damping = 0.0;
  std::vector<std::pair<std::string, double>> substructures;
  double most_supplied = 0.0;   ///< The most that had come in at any time.
  double error = 0.0;           ///< initial + input - the rest
  double relative_error = 0.0;  ///< Over `most_supplied`.
};

struct StepTimes {
  double mean = 0.0;  ///< With the wait for the last rows to be written.
  double median = 0.0;
  double p99 = 0.0;
};

/// How an offline iteration went.
struct IterationSummary {
  std::string accelerator;
  double tolerance = 0.0;
  bool converged = false;
  std::int64_t solver_runs = 0;
  Vector residuals;  ///< One a pass.
};

/// One time that a stepped run was taken up again.
struct Resumption {
  std::string time;       ///< On the clock, as in ISO 8601.
  std::string position;   ///< Where its journal ended, for people to read.
  std::int64_t step = 0;  ///< The dynamic steps that it had taken.
};

/// How a run ended and what it found. It starts out as a failure.
struct Summary {
  Status status = Status::failed;
  std::string reason;                ///< Why it did not complete.
  std::optional<ErrorKind> failure;  ///< The kind of that reason.
  std::string title;
  std::string run_id;
  std::filesystem::path folder;
  std::string integrator;
  double step = 0.0;
  std::int64_t steps = 0;  ///< Dynamic steps taken.
  std::int64_t static_steps = 0;
  StepTimes step_times;
  std::vector<Peak> peaks;
  Energies energy;
  Remarks remarks;
  std::vector<Resumption> resumptions;
  std::optional<IterationSummary> iteration;
};

/// Writes the text of summary.json.
void write_json(const Summary& summary, std::ostream& file);
/// What a person wants to know at the end of a run.
std::string to_text(const Summary& summary);

}  // namespace seam
