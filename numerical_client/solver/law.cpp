#include "numerical_client/solver/law.hpp"

namespace seam::solver {

BoucWen::BoucWen(double a, double beta, double gamma, double n)
    : a_(a),
      beta_(beta),
      gamma_(gamma),
      n_(n),
      limit_(std::pow(a / (beta + gamma), 1.0 / n)),
      sharpness_(n * (std::abs(beta) + gamma) * std::pow(limit_, n - 1.0)) {}

// Runge-Kutta steps of one length and a last shorter one, so that no count of steps makes a jump.
double BoucWen::after(double z, double distance) const {
  const double longest = 0.1 / sharpness_;
  for (double left = std::abs(distance); left > 0.0; left -= longest) {
    const double h = std::copysign(std::min(left, longest), distance);
    const double k1 = slope(z, h);
    const double k2 = slope(z + 0.5 * h * k1, h);
    const double k3 = slope(z + 0.5 * h * k2, h);
    const double k4 = slope(z + h * k3, h);
    const double next = z + h * (1.0 / 6.0) * (k1 + 2.0 * (k2 + k3) + k4);
    if (!((next - z) * h > 0.0)) break;  // It has reached its limit.
    z = next;
  }
  return z;
}

double Law::tangent(const State& from, const State& to) const {
  const double direction = to.deformation - from.deformation;
  double slope = 1.0;
  if (kind == Kind::bouc_wen) slope = shape.slope(to.z, direction);
  if (kind == Kind::bilinear && std::abs(to.z) == 1.0 && direction * to.z >= 0.0) slope = 0.0;
  return stiffness * (hardening + (1.0 - hardening) * slope);
}

}  // namespace seam::solver
