#pragma once

#include <string>

namespace seam {

/// A substructure that also derives from this is told how its node's link to the coordinator fares.
/// The calls come on the run's thread, also from within `report_holding`, and must not throw.
class CoordinatorWatcher {
 public:
  virtual ~CoordinatorWatcher() = default;

  /// The link has dropped, and the node keeps the run. A call that is under way goes on.
  virtual void coordinator_left() = 0;
  virtual void coordinator_returned() = 0;
  /// Asked often while the coordinator is away. False ends the run.
  virtual bool awaits_coordinator() = 0;
  /// Asked between steps, while the run is paused: why the next would wait. Empty if it would not.
  virtual std::string hold_reason() const { return {}; }
  /// The `stop` that follows is the node's own: the coordinator never sent one.
  virtual void cut_off() = 0;
};

}  // namespace seam
