#pragma once

#include <filesystem>
#include <vector>

#include "coordinator/final_state.hpp"
#include "coordinator/observer.hpp"
#include "coordinator/request.hpp"
#include "coordinator/structure.hpp"
#include "proto/journal_format.hpp"

namespace seam {

/// The run that a new one goes on from, and through it all those before. A specimen still is where
/// they left it. Whatever else stands in the new run, the model of a broken specimen too, is taken
/// through their whole history first.
class EarlierRun final : public Observer {
 public:
  /// The folders of the journals of the run in `folder` and of all before it, the oldest first.
  static std::vector<std::filesystem::path> ending_with(const std::filesystem::path& folder);
  /// The same without that run's own.
  static std::vector<std::filesystem::path> handed_down_to(const std::filesystem::path& folder);

  /// Checks that `structure` can go on from it, and tells the structure what its hardware and its
  /// probes must know. Call before the structure starts. Throws Error (input).
  EarlierRun(std::vector<std::filesystem::path> journal_folders, Structure& structure,
             const Request& request);

  const FinalState& state() const { return state_; }

  /// Call once the structure has started.
  void replay() const;
  /// Puts the journals and the state into the new run's folder, so that to resume that run, or to
  /// go on from it, needs no other.
  void hand_down(const std::filesystem::path& run_folder) const;

  /// Compares each specimen's first force with its last one in the earlier run.
  void observe(const Step& step) override;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Specimen {
    std::size_t member;
    Vector last_force;
    double peak_force;
  };

  void join(std::size_t index, const JournalHeader& header, const std::vector<Exchange>& last,
            const Request& request);
  void replay(const std::filesystem::path& folder) const;

  std::vector<std::filesystem::path> journal_folders_;  // The oldest first.
  Structure& structure_;
  FinalState state_;
  std::vector<std::size_t> replayed_;
  Vector peak_forces_;  // By the journal's entries.
  std::vector<Specimen> specimens_;
  std::vector<std::string> warnings_;
};

}  // namespace seam
