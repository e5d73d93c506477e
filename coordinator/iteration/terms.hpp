#pragma once

// The terms of a twin that have a state. Each steps several variants of itself at once, one in
// each of the `Lanes`, and answers per unit of its gain. For the twin's source files alone, since
// it includes Eigen.

#include <array>

#include <Eigen/Core>

namespace seam {

/// Smooth yielding in the manner of Wen (1976): z follows the travel x, counted in yield
/// deformations, as dz/dx = 1 - |z|^n while |z| grows, and elastically while it falls.
template <typename Lanes>
class Yielding {
 public:
  Yielding(const Lanes& log_deformation, const Lanes& log_exponent)
      : limit_(log_deformation.exp()), per_limit_(limit_.inverse()), n_(log_exponent.exp()) {}

  /// The elastic part of the deformation, after a move of any length.
  Lanes move(const Lanes& distance) {
    const Lanes way = (distance < 0.0).select(Lanes::Constant(-1.0), 1.0);
    const Lanes along = way * z_;
    const Lanes travel = distance.abs() * per_limit_;
    const Lanes unloading = (-along).max(0.0).min(travel);
    const Lanes from = (along + unloading).max(0.0);
    const Lanes loading = travel - unloading;
    // 1 - z decays at the rate (1 - z^n) / (1 - z), taken at the middle of the move from a Pade
    // approximant that is exact for n = 1 and 2.
    const Lanes middle = from + (1.0 - from) * loading / (2.0 + loading);
    const Lanes blend = middle + 0.5 * n_ * (1.0 - middle);
    const Lanes decay = loading * (1.0 + (n_ - 1.0) * middle / blend);
    const Lanes growth = decay * (1.0 + 0.5 * decay);
    z_ = way * (along + unloading + ((1.0 - from) * growth / (1.0 + growth)).min(loading));
    return limit_ * z_;
  }
  void shrink(const Lanes& factor) { z_ *= factor; }

 private:
  Lanes limit_;
  Lanes per_limit_;
  Lanes n_;
  Lanes z_ = Lanes::Zero();
};

/// A yielding spring in series with a dashpot: a hysteretic member, a friction or a Maxwell damper.
/// Its gain is its stiffness.
template <typename Lanes>
class Slider {
 public:
  enum Shape { log_yield, log_exponent, log_relaxation_rate, shapes };

  Slider(const std::array<Lanes, shapes>& shape, double step, double displacement)
      : spring_(shape[log_yield], shape[log_exponent]),
        kept_((-0.5 * step * shape[log_relaxation_rate].exp()).exp()),
        displacement_(displacement) {
    spring_.move(Lanes::Constant(displacement));
  }

  Lanes advance(double displacement, double /*velocity*/, double /*ground*/) {
    spring_.shrink(kept_);
    const Lanes elastic = spring_.move(Lanes::Constant(displacement - displacement_));
    spring_.shrink(kept_);
    displacement_ = displacement;
    return kept_ * elastic;
  }

 private:
  Yielding<Lanes> spring_;
  Lanes kept_;  // What half a step of relaxation leaves.
  double displacement_;
};

/// A unit mass on a moving support, stepped by Verlet's rule with its damping implicit.
template <typename Lanes>
class HungMass {
 public:
  HungMass(double step, double displacement)
      : step_(step), position_(Lanes::Constant(displacement)) {}

  /// Begins a step, and gives the stroke at its end.
  Lanes drift(double displacement) {
    position_ += step_ * (speed_ + 0.5 * step_ * acceleration_);
    return position_ - displacement;
  }
  /// An estimate of the stroke's rate at the end of the step.
  Lanes slip(double velocity) const { return speed_ + step_ * acceleration_ - velocity; }
  /// Ends the step under a spring's `pull`, and gives the absolute acceleration.
  Lanes kick(const Lanes& pull, const Lanes& damping, double velocity, double ground) {
    const Lanes rate = (speed_ - velocity + 0.5 * step_ * (acceleration_ - pull - ground)) /
                       (1.0 + 0.5 * step_ * damping);
    Lanes absolute = -pull - damping * rate;
    speed_ = velocity + rate;
    acceleration_ = absolute - ground;
    return absolute;
  }

 private:
  double step_;
  Lanes position_;
  Lanes speed_ = Lanes::Zero();
  Lanes acceleration_ = Lanes::Zero();
};

/// The shapes that every term with a mass of its own begins with. Its gain is that mass.
struct Swinging {
  static constexpr int log_frequency = 0;
  static constexpr int log_damping_ratio = 1;
  static constexpr int stiffening = 2;  ///< By the stroke.
  static constexpr int drag = 3;        ///< Damping that grows with the stroke.
};

/// The stiffness at most doubles, so that the step stays stable.
template <typename Lanes>
Lanes stiffened(const Lanes& stroke, const Lanes& stiffening) {
  const Lanes reach = stiffening * stroke.abs();
  return stroke * (1.0 + reach / (1.0 + reach));
}

/// A mass on a spring that may yield: a tuned damper, or a mode of an inner structure.
template <typename Lanes>
class Resonator : Swinging {
 public:
  enum Shape { log_yield = drag + 1, log_exponent, yielding_share, shapes };

  Resonator(const std::array<Lanes, shapes>& shape, double step, double displacement)
      : shape_(shape),
        spring_(shape[log_yield], shape[log_exponent]),
        stiffness_((2.0 * shape[log_frequency]).exp()),
        damping_(2.0 * (shape[log_frequency] + shape[log_damping_ratio]).exp()),
        mass_(step, displacement) {}

  Lanes advance(double displacement, double velocity, double ground) {
    const Lanes stroke = mass_.drift(displacement);
    const Lanes yielded = stroke - spring_.move(stroke - stroke_);
    stroke_ = stroke;
    return mass_.kick(
        stiffness_ * (stiffened(stroke, shape_[stiffening]) - shape_[yielding_share] * yielded),
        damping_ + shape_[drag] * mass_.slip(velocity).abs(), velocity, ground);
  }

 private:
  std::array<Lanes, shapes> shape_;
  Yielding<Lanes> spring_;
  Lanes stiffness_;
  Lanes damping_;
  HungMass<Lanes> mass_;
  Lanes stroke_ = Lanes::Zero();
};

/// A mode whose square drives an overtone of about twice its frequency, and whose drag sets in
/// above some amplitude: a sloshing liquid whose waves break, or a pendulum on a spring. The two
/// exchange energy through the potential -omega^2 x (sqrt(1 + (kappa d)^2) - 1) / kappa, for the
/// mode's stroke d, the overtone's x and the coupling kappa.
template <typename Lanes>
class Wave : Swinging {
 public:
  enum Shape { breaking_amplitude = drag + 1, coupling, overtone_ratio, shapes };

  Wave(const std::array<Lanes, shapes>& shape, double step, double displacement)
      : shape_(shape),
        frequency_(shape[log_frequency].exp()),
        per_frequency_(frequency_.inverse()),
        per_overtone_(per_frequency_ / shape[overtone_ratio]),
        damping_(2.0 * shape[log_damping_ratio].exp()),
        mode_(step, displacement),
        overtone_(step, 0.0) {}

  Lanes advance(double displacement, double velocity, double ground) {
    const Lanes d = mode_.drift(displacement);
    const Lanes x = overtone_.drift(0.0);
    const Lanes amplitude = (d.square() + (per_frequency_ * mode_.slip(velocity)).square() +
                             x.square() + (per_overtone_ * overtone_.slip(0.0)).square())
                                .sqrt();
    const Lanes damping =
        frequency_ * (damping_ + shape_[drag] * (amplitude - shape_[breaking_amplitude]).max(0.0));
    const Lanes tilt = shape_[coupling] * d;
    const Lanes root = (1.0 + tilt.square()).sqrt();
    const Lanes stiffness = frequency_.square();
    const Lanes& ratio = shape_[overtone_ratio];
    overtone_.kick(stiffness * (ratio.square() * x - tilt * d / (1.0 + root)), ratio * damping, 0.0,
                   0.0);
    return mode_.kick(stiffness * (stiffened(d, shape_[stiffening]) - x * tilt / root), damping,
                      velocity, ground);
  }

 private:
  std::array<Lanes, shapes> shape_;
  Lanes frequency_;
  Lanes per_frequency_;
  Lanes per_overtone_;
  Lanes damping_;
  HungMass<Lanes> mode_;
  HungMass<Lanes> overtone_;
};

/// Where a coordinate's parameters lie in its vector. A term's gain is followed by its shape.
namespace parameter {

using One = Eigen::Array<double, 1, 1>;

constexpr int preload = 0;
constexpr int stiffness = 1;
constexpr int damping = 2;
constexpr int mass = 3;
constexpr int slider = 4;
constexpr int wave = slider + 1 + Slider<One>::shapes;
constexpr int first_resonator = wave + 1 + Wave<One>::shapes;
constexpr int second_resonator = first_resonator + 1 + Resonator<One>::shapes;
constexpr int count = second_resonator + 1 + Resonator<One>::shapes;
inline constexpr std::array resonators = {first_resonator, second_resonator};

}  // namespace parameter

/// The shape that follows `gain`, the same in every lane.
template <typename Term, typename Lanes>
std::array<Lanes, Term::shapes> shape_after(const double* gain) {
  std::array<Lanes, Term::shapes> shape;
  for (Lanes& lanes : shape) lanes.setConstant(*++gain);
  return shape;
}

}  // namespace seam
