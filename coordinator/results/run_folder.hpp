#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "coordinator/experiment.hpp"
#include "coordinator/results/summary.hpp"

namespace seam {

/// The folder of one run, and its log. Unless `keep` is called, the destructor takes away all that
/// was written, so that a run that is refused can be tried again under the same name.
class RunFolder {
 public:
  /// Takes `wanted`, which must be new or empty (Error, input), or else a new folder under runs/.
  RunFolder(const std::optional<std::filesystem::path>& wanted, const Experiment& experiment);
  /// Takes an earlier run's folder, to go on with it, and keeps it. Throws Error (input) while
  /// another process has it.
  explicit RunFolder(std::filesystem::path earlier);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }

  /// From here on the folder stays. Sets room aside, so that a summary of this many peaks can be
  /// written even when the disk has filled.
  void keep(std::size_t peaks);
  void write_summary(const Summary& summary) const;
  /// Whether it holds the summary of a completed run.
  bool has_completed() const;
  /// Deletes the tables and the journal.
  void remove_results() const;

 private:
  void open_log();

  std::filesystem::path path_;
  int lock_ = -1;
  bool was_made_ = false;
  bool is_kept_ = false;
};

/// Unique among runs, and for people to tell them apart: the time and a random number.
std::string new_run_id();

}  // namespace seam
