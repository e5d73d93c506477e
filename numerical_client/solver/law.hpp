#pragma once

#include <algorithm>
#include <cmath>

namespace seam::solver {

/// The smooth hysteresis of Wen (1976), J. Eng. Mech. Div. ASCE 102(2), 249-263:
///
///   z' = a x' - beta x' |z|^n - gamma |x'| z |z|^(n-1)
class BoucWen {
 public:
  /// Needs a > 0, beta + gamma > 0, gamma >= 0 and n >= 1.
  BoucWen(double a, double beta, double gamma, double n);
  BoucWen() : BoucWen(1.0, 0.5, 0.5, 2.0) {}

  /// dz/dx while x moves the way of `direction`'s sign.
  double slope(double z, double direction) const {
    return a_ - power(std::abs(z)) * (beta_ + std::copysign(gamma_, z * direction));
  }
  /// z after x has moved straight by `distance`: accurate over any distance, and continuous in it.
  double after(double z, double distance) const;

  /// |z| never passes this.
  double limit() const { return limit_; }
  /// Bounds on the size of the slope, and of its derivative by z.
  double steepest() const { return a_ * std::max(1.0, 2.0 * gamma_ / (beta_ + gamma_)); }
  double sharpness() const { return sharpness_; }

 private:
  double power(double size) const {
    if (n_ == 2.0) return size * size;
    if (n_ == 1.0) return size;
    return n_ == 1.5 ? size * std::sqrt(size) : std::pow(size, n_);
  }

  double a_;
  double beta_;
  double gamma_;
  double n_;
  double limit_;
  double sharpness_;
};

/// How a spring's force follows its deformation d, whatever the rate:
///
///   force = stiffness (hardening d + (1 - hardening) yield_deformation z)
///
/// In a bilinear law, which hardens kinematically, z follows d / yield_deformation between stops at
/// -1 and 1. In a Bouc-Wen law it follows smoothly.
struct Law {
  enum class Kind { elastic, bilinear, bouc_wen };

  struct State {
    double deformation = 0.0;
    double z = 0.0;
  };

  Kind kind = Kind::elastic;
  double stiffness = 0.0;
  double yield_deformation = 1.0;
  double hardening = 1.0;
  BoucWen shape;

  /// The state after a straight move to `deformation`.
  State after(const State& from, double deformation) const {
    const double distance = (deformation - from.deformation) / yield_deformation;
    return {deformation, kind == Kind::bouc_wen ? shape.after(from.z, distance)
                                                : std::clamp(from.z + distance, -1.0, 1.0)};
  }
  double force(const State& state) const {
    return stiffness *
           (hardening * state.deformation + (1.0 - hardening) * yield_deformation * state.z);
  }
  /// The derivative of the force at the end of a move.
  double tangent(const State& from, const State& to) const;
  double initial_stiffness() const { return tangent({}, {}); }
};

}  // namespace seam::solver
