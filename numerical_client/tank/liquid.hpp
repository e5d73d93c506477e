#pragma once

#include <memory>

#include "core/sparse_matrix.hpp"

namespace seam {

/// A rectangular tank at rest.
struct TankShape {
  double length = 0.0;  ///< In the direction of shaking.
  double depth = 0.0;
  double mass = 0.0;  ///< Of the liquid. The force is proportional to it, and nothing else is.
};

/// The equations of the liquid in a tank whose absolute acceleration is a:
///
///   state' = rate(state) - a lag
///
/// So a sudden change of the tank's velocity takes that much of `lag` from the state, and the
/// liquid can be driven by the tank's velocity alone.
class Liquid {
 public:
  virtual ~Liquid() = default;

  virtual const Vector& lag() const = 0;
  /// The state in which the liquid stands still under a constant acceleration.
  virtual Vector settled(double acceleration) const = 0;
  virtual void find_rate(const Vector& state, Vector& rate) = 0;

  /// The longest step in which classical Runge-Kutta is accurate, from this state on.
  virtual double longest_step(const Vector& state, const Vector& rate) const = 0;
  /// The rate of change of the liquid's absolute momentum.
  virtual double force(const Vector& state, const Vector& rate, double acceleration) const = 0;
  /// Above the still level, at the wall on the positive side.
  virtual double wave_height(const Vector& state) const = 0;
  /// Part of the floor lies bare, where the equations no longer hold.
  virtual bool is_dry(const Vector& state) const = 0;
};

/// The linear model of Housner (1957), Bull. Seismol. Soc. Am. 47(1), 15-35: a mass that moves with
/// the tank, and one on a spring. With l half the length, h the depth and s = sqrt(5/2),
///
///   rigid mass    = m tanh(sqrt(3) l/h) / (sqrt(3) l/h)
///   sloshing mass = m (s/3) (l/h) tanh(s h/l),   omega^2 = s (g/l) tanh(s h/l)
std::unique_ptr<Liquid> housner_liquid(const TankShape& shape, double damping_ratio);

/// What the shallow-water model needs beside the shape. The defaults are those of water.
struct ShallowWaterOptions {
  double width = 0.0;
  double viscosity = 1e-6;  ///< Kinematic.
  /// From 0 for a clean surface to 1 for one whose film holds a boundary layer of its own.
  double contamination = 1.0;
  int cells = 40;
};

/// The nonlinear shallow-water model of Sun and Fujino (1992), for the depth H and the mean
/// velocity u relative to the tank, with h the still depth and k = pi / length:
///
///   H_t + (H u)_x = 0
///   u_t - beta u_xxt + u u_x + g H_x = -lambda u + (nu H u_x)_x / H - a
///   1 / (1 + beta k^2) = tanh(k h) / (k h)
///   lambda = sqrt(omega viscosity / 2) (1 + 2 h / width + contamination) / H
///
/// They give the first mode its dispersion by the factor tanh(k h) / (k h), and the others theirs
/// by a coarse grid. Here the term in beta does both, so that the grid can be refined. The eddy
/// viscosity nu is that of breaking waves in Kennedy, Chen, Kirby and Dalrymple (2000).
///
/// The state holds H in each cell, then u at each face of a cell, the two walls included.
std::unique_ptr<Liquid> shallow_water_liquid(const TankShape& shape,
                                             const ShallowWaterOptions& options);

}  // namespace seam
