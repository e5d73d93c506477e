#pragma once

#include <vector>

#include "coordinator/observer.hpp"
#include "coordinator/results/energy_balance.hpp"
#include "coordinator/structure.hpp"

namespace seam {

/// How well each substructure that measures its motion follows its commands, and what its errors
/// do to the test: the energy error indicator of Ahmadizadeh and Mosqueda (2009), J. Sound Vib.
/// 324(3-5), 678-700. docs/real-time.md has the definitions. In a real-time test, an indicator past
/// its limit throws Error (safety).
class Tracking final : public Observer {
 public:
  /// `energy` must see each step first.
  Tracking(const Structure& structure, const EnergyBalance& energy);

  void observe(const Step& step) override;
  void add_figures(Remarks& remarks) const;

 private:
  /// One DOF. The sums are of products of the commanded u and v, and the measured x.
  struct Axis {
    std::size_t dof;
    std::string name;
    double to_full_scale;  ///< Of work.
    double last_measured = 0.0;
    double last_force = 0.0;
    double first_command = 0.0;
    double uu = 0.0, uv = 0.0, vv = 0.0, ux = 0.0, vx = 0.0, gap_squared = 0.0;
  };

  struct Specimen {
    const Assembly::Member* member;
    std::vector<Axis> axes;
    double reference_energy = 0.0;
    double measured_work = 0.0;
    double greatest_indicator = 0.0;
  };

  const EnergyBalance& energy_;
  double limit_;
  std::vector<Specimen> specimens_;
};

}  // namespace seam
