#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/suite/request.hpp"

namespace seam::suite {

/// The ground motion of one curve of an incremental dynamic analysis, before the suite scales it.
struct Earthquake {
  std::string name;
  std::vector<Record> components;  ///< One for each direction in which the experiment shakes.
  std::string fault;  ///< Why it could not be read, in which case it has no components.

  bool is_read() const { return !components.empty(); }
  /// The greatest of its components'; NaN if it was not read.
  double peak() const;
  double duration() const;
};

/// Reads every record and makes every synthetic motion that the command line gives, or else the
/// suite `file`, or else the `experiment` itself. Throws Error (input) if none can be read.
std::vector<Earthquake> read_earthquakes(const SuiteRequest& request,
                                         const std::optional<Field>& file, const Field& experiment);

}  // namespace seam::suite
