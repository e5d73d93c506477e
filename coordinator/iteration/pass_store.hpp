#pragma once

#include <deque>
#include <filesystem>
#include <optional>

#include "coordinator/iteration/pass.hpp"

namespace seam {

/// The latest passes of an iteration, in memory and in a folder, from which they can be taken up
/// again wherever the process stopped.
///
/// pass-N.bin is a row file of one row: the N residuals so far; the accelerator's state; and, for
/// each played DOF, the histories of a Trace. solution-N.bin is kept for the newest pass alone.
class PassStore {
 public:
  struct Sizes {
    std::size_t dofs;
    std::size_t steps;
    std::size_t state;
    std::size_t kept;  ///< Older passes are deleted.
  };

  /// Reads the passes that `folder` holds. Throws Error (input) if one is damaged.
  PassStore(std::filesystem::path folder, Sizes sizes);

  const std::deque<Pass>& passes() const { return passes_; }
  /// One for each pass from 1 on, kept or not.
  const Vector& residuals() const { return residuals_; }
  /// As saved with the newest pass.
  const Vector& state() const { return state_; }
  std::filesystem::path solution(std::size_t pass) const;

  /// Saves the next pass or, with no residual, pass 0. Throws Error (system).
  void add(Pass pass, std::optional<double> residual, Vector state);

 private:
  std::filesystem::path file(std::size_t pass) const;
  std::size_t width(std::size_t pass) const;
  void read(std::size_t pass);

  std::filesystem::path folder_;
  Sizes sizes_;
  std::deque<Pass> passes_;
  Vector residuals_;
  Vector state_;
};

}  // namespace seam
