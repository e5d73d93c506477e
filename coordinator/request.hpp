#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "coordinator/experiment.hpp"
#include "coordinator/results/summary.hpp"

namespace seam {

/// What a command line asks of a run or an iteration: all that `seam resume` must ask again.
struct Request {
  std::filesystem::path experiment;
  Overrides overrides;
  bool embedded = false;
  bool allow_extrapolation = false;

  // An iteration's.
  std::optional<std::string> accelerator;
  std::optional<double> tolerance;
  std::optional<std::int64_t> most_runs;

  // A stepped run's.
  std::string run_id;
  std::optional<std::filesystem::path> after;
  bool rehearse = false;
  std::vector<std::string> models;  ///< See Changes. Not saved: the user vouches each time.
  std::vector<Resumption> resumptions;

  std::map<std::string, std::string> digests;  ///< Of the inputs, when it was first saved.
};

/// What may be changed when a request is taken up again.
struct Changes {
  bool allow_extrapolation = false;
  std::optional<std::int64_t> most_runs;
  std::vector<std::string> nodes;  ///< Each NAME=ADDRESS.
  LinkOptions links;
  /// Substructures that may be specimens by their descriptions, but that the user knows for models.
  std::vector<std::string> models;
};

/// Before a history is replayed: throws Error (input) if the node does not say that it is hardware,
/// yet may be, unless the user knows it for a model.
void refuse_hidden_specimen(const std::string& name, const Description& node, bool is_model);

/// Puts `request` on the disk, with a digest of every file that it leads to, so that it can be
/// taken up from any working folder.
void save_request(const std::filesystem::path& file, const Request& request);

/// Throws Error (input) if the file is damaged, or if any input has changed since it was saved.
/// Inputs that were moved together with the file are found in their new place.
Request load_request(const std::filesystem::path& file, const Changes& changes);

}  // namespace seam
