#pragma once

#include <string>
#include <vector>

#include "coordinator/observer.hpp"
#include "coordinator/structure.hpp"
#include "coordinator/suite/plan.hpp"

namespace seam::suite {

/// Where a structure's storey drifts are to be had.
struct Storeys {
  std::vector<std::size_t> floors;   ///< Points, from the ground up.
  std::vector<std::size_t> outputs;  ///< Without floors: the assembly's outputs that are drifts.

  /// The floors that the plan names; or else the outputs named as drifts; or else the points of
  /// a shear building, each tied to the one before it and the first to the ground.
  static Storeys of(const Plan& plan, const Structure& started);
};

/// The peaks that an engineer judges a building by, and that no column of a run holds: storey
/// drifts and absolute accelerations, in each direction that is shaken.
class Demands final : public Observer {
 public:
  Demands(const Plan& plan, const Storeys& storeys);

  void observe(const Step& step) override;
  /// First the greatest of each kind, named "max_...", and then each floor's and each point's.
  std::vector<Peak> peaks() const;

 private:
  struct Drift {
    int dof;
    int dof_below;  // -1 for the ground.
    double height;  // 0 if it is not known.
    double last = 0.0;
    double peak = 0.0;
  };
  struct Acceleration {
    int dof;
    std::size_t axis;
    double peak = 0.0;
  };

  const Layout& layout_;
  std::vector<Drift> drifts_;
  std::vector<std::size_t> drift_outputs_;
  double peak_output_ = 0.0;
  std::vector<Acceleration> accelerations_;
};

}  // namespace seam::suite
