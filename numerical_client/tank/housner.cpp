#include <cmath>
#include <numbers>

#include "core/units.hpp"
#include "numerical_client/tank/liquid.hpp"

namespace seam {
namespace {

/// The state is the sloshing mass's displacement and velocity, relative to the tank.
class Housner final : public Liquid {
 public:
  Housner(const TankShape& shape, double damping_ratio) : damping_ratio_(damping_ratio) {
    const double half_length = shape.length / 2.0;
    const double rigid = std::numbers::sqrt3 * half_length / shape.depth;
    const double sloshing = std::sqrt(2.5) * shape.depth / half_length;
    rigid_mass_ = shape.mass * std::tanh(rigid) / rigid;
    sloshing_mass_ = shape.mass * (2.5 / 3.0) * std::tanh(sloshing) / sloshing;
    omega_ = std::sqrt(std::sqrt(2.5) * standard_gravity / half_length * std::tanh(sloshing));
    // The surface is a plane, which in slow motion lies square to the apparent gravity.
    height_per_stroke_ = omega_ * omega_ * half_length / standard_gravity;
  }

  const Vector& lag() const override { return lag_; }
  Vector settled(double acceleration) const override {
    return {-acceleration / (omega_ * omega_), 0.0};
  }
  void find_rate(const Vector& state, Vector& rate) override {
    rate[0] = state[1];
    rate[1] = -omega_ * (omega_ * state[0] + 2.0 * damping_ratio_ * state[1]);
  }
  double longest_step(const Vector&, const Vector&) const override { return 0.05 / omega_; }
  double force(const Vector&, const Vector& rate, double acceleration) const override {
    return rigid_mass_ * acceleration + sloshing_mass_ * rate[1];
  }
  double wave_height(const Vector& state) const override { return height_per_stroke_ * state[0]; }
  bool is_dry(const Vector&) const override { return false; }

 private:
  const Vector lag_ = {0.0, 1.0};
  double damping_ratio_;
  double rigid_mass_;
  double sloshing_mass_;
  double omega_;
  double height_per_stroke_;
};

}  // namespace

std::unique_ptr<Liquid> housner_liquid(const TankShape& shape, double damping_ratio) {
  return std::make_unique<Housner>(shape, damping_ratio);
}

}  // namespace seam
