#pragma once

#include <vector>

#include "coordinator/observer.hpp"

namespace seam {

/// Finds devices whose force swings up and down from one step to the next. A friction or fluid
/// damper's does so near each reversal, if the integrator does not iterate and the step is too
/// long. The energy balance cannot show that, and the swing's RMS is close to the force's error.
///
/// Left out are specimens, whose sensors are noisy; substructures with mass of their own, which
/// follow a rough ground motion; and those with more DOFs than a device has.
class Zigzag final : public Observer {
 public:
  /// `assembly` must outlive this.
  explicit Zigzag(const Assembly& assembly);

  void observe(const Step& step) override;
  /// Whether the swings so far have used up the error that steps without iteration may leave.
  bool calls_for_iteration() const;
  void add_warning(bool has_iterated, Remarks& remarks) const;

 private:
  struct Watched {
    const Assembly::Member* member;
    std::size_t place;  // In the assembly's attached forces.
    double force = 0.0;
    double change = 0.0;
    double earlier_change = 0.0;
    double force_squares = 0.0;
    double swing_squares = 0.0;
  };

  bool swings_by(double share, const Watched& one) const;

  std::vector<Watched> watched_;
  double greatest_squares_ = 0.0;
};

}  // namespace seam
