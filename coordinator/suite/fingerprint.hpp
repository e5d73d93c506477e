#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "coordinator/suite/plan.hpp"

namespace seam::suite {

/// All that a suite's results depend on. It goes by the files' contents and not by their folders,
/// which may differ from one shard's machine to the next.
class Fingerprint {
 public:
  /// From what a person would call a thing, to its value or a digest of it.
  using Entries = std::map<std::string, std::string>;

  explicit Fingerprint(const Plan& plan);

  const Entries& entries() const { return entries_; }
  /// The name of an entry that `earlier` lacks, adds or has otherwise. A record that could
  /// not be read then has no results yet, and so may have been mended.
  std::optional<std::string> difference_from(const Entries& earlier) const;
  /// Runs read their files again, so this throws Error (input) once one has been edited.
  void refuse_edits();

 private:
  struct Watched {
    std::string digest;
    std::filesystem::file_time_type written;
  };

  void add_files(const Plan& plan);

  Entries entries_;
  std::map<std::filesystem::path, Watched> files_;
};

}  // namespace seam::suite
