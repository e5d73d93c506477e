#include <cmath>
#include <numbers>

#include <Eigen/Core>

#include "core/units.hpp"
#include "numerical_client/tank/liquid.hpp"

namespace seam {
namespace {

using Values = Eigen::Map<Eigen::ArrayXd>;
using ConstValues = Eigen::Map<const Eigen::ArrayXd>;

// A wave breaks where its surface rises faster than this share of sqrt(g h), and then mixes over
// this multiple of the depth.
constexpr double breaking_onset = 0.15;
constexpr double mixing_length = 1.2;
// The share of the still depth below which the floor counts as bare.
constexpr double film = 0.01;

/// Solves (1 + 2 c) x[i] - c (x[i-1] + x[i+1]) = b[i], with x zero beyond both ends.
class Smoother {
 public:
  Smoother(int size, double coupling) : pivots_(size), carries_(size) {
    double carry = 0.0;
    for (int i = 0; i < size; ++i) {
      pivots_[i] = 1.0 / (1.0 + coupling * (2.0 - carry));
      carry = carries_[i] = coupling * pivots_[i];
    }
  }

  void solve_in_place(double* x) const {
    const int size = static_cast<int>(pivots_.size());
    double last = 0.0;
    for (int i = 0; i < size; ++i) last = x[i] = carries_[i] * last + pivots_[i] * x[i];
    last = 0.0;
    for (int i = size - 1; i >= 0; --i) last = x[i] += carries_[i] * last;
  }

 private:
  Vector pivots_;
  Vector carries_;
};

/// Second-order differences on a staggered grid. The depth at a face is the harmonic mean of its
/// two cells', so that a cell cannot give more than it holds.
class ShallowWater final : public Liquid {
 public:
  ShallowWater(const TankShape& shape, const ShallowWaterOptions& options)
      : shape_(shape),
        cells_(options.cells),
        inner_faces_(cells_ - 1),
        spacing_(shape.length / cells_),
        dispersion_((1.0 / dispersion_factor() - 1.0) / (wave_number() * wave_number())),
        breaking_rise_(breaking_onset * std::sqrt(standard_gravity * shape.depth)),
        smoother_(inner_faces_, dispersion_ / (spacing_ * spacing_)),
        lag_(2 * cells_ + 1),
        flux_(Eigen::ArrayXd::Zero(cells_ + 1)),
        inverse_depth_(inner_faces_),
        head_(cells_),
        stress_(cells_) {
    const double omega =
        wave_number() * std::sqrt(standard_gravity * shape.depth * dispersion_factor());
    friction_ = std::sqrt(omega * options.viscosity / 2.0) *
                (1.0 + 2.0 * shape.depth / options.width + options.contamination);
    Values(&lag_[cells_ + 1], inner_faces_).setOnes();
    smoother_.solve_in_place(&lag_[cells_ + 1]);
  }

  const Vector& lag() const override { return lag_; }

  Vector settled(double acceleration) const override {
    Vector state(lag_.size());
    for (int cell = 0; cell < cells_; ++cell) {
      const double from_middle = (cell + 0.5) * spacing_ - shape_.length / 2.0;
      state[cell] = shape_.depth - from_middle * acceleration / standard_gravity;
    }
    return state;
  }

  void find_rate(const Vector& state, Vector& rate) override {
    const auto depth = in_cells(state);
    const auto speed = at_faces(state);
    const auto before = depth.head(inner_faces_);
    const auto after = depth.tail(inner_faces_);
    const auto inner_speed = speed.segment(1, inner_faces_);
    const double per_length = 1.0 / spacing_;

    inverse_depth_ = 2.0 / (before + after);
    flux_.segment(1, inner_faces_) = before * after * inverse_depth_ * inner_speed;
    Values rise(rate.data(), cells_);
    rise = (flux_.head(cells_) - flux_.tail(cells_)) * per_length;

    head_ = standard_gravity * depth +
            0.25 * (speed.head(cells_).square() + speed.tail(cells_).square());
    const auto broken = (rise * (1.0 / breaking_rise_) - 1.0).max(0.0).min(1.0);
    stress_ = (mixing_length * mixing_length * per_length * per_length) * broken * depth.square() *
              rise * (speed.tail(cells_) - speed.head(cells_));
    Values gain(&rate[cells_ + 1], inner_faces_);
    gain = (head_.head(inner_faces_) - head_.tail(inner_faces_)) * per_length +
           (stress_.tail(inner_faces_) - stress_.head(inner_faces_) - friction_ * inner_speed) *
               inverse_depth_;
    smoother_.solve_in_place(gain.data());
  }

  double longest_step(const Vector& state, const Vector& rate) const override {
    const double depth = in_cells(state).maxCoeff();
    const double shortest_wave_squared = dispersion_ + spacing_ * spacing_ / 4.0;
    const double waves = std::sqrt(standard_gravity * depth / shortest_wave_squared);
    const double flow = at_faces(state).abs().maxCoeff() / spacing_;
    const double mixing =
        mixing_length * mixing_length * depth * in_cells(rate).maxCoeff() / shortest_wave_squared;
    return 1.0 / (5.0 * waves + flow + mixing + friction_ / (film * shape_.depth));
  }

  double force(const Vector& state, const Vector& rate, double acceleration) const override {
    const auto before = in_cells(state).head(inner_faces_);
    const auto after = in_cells(state).tail(inner_faces_);
    const auto face_rise = in_cells(rate).head(inner_faces_) * after.square() +
                           in_cells(rate).tail(inner_faces_) * before.square();
    const auto gain = (at_faces(rate) - acceleration * at_faces(lag_)).segment(1, inner_faces_);
    const auto speed = at_faces(state).segment(1, inner_faces_);
    const auto sum = before + after;
    const double flux_rate =
        2.0 * ((face_rise * speed + before * after * sum * gain) / sum.square()).sum();
    return shape_.mass * (acceleration + flux_rate / (cells_ * shape_.depth));
  }

  double wave_height(const Vector& state) const override {
    return 1.5 * state[cells_ - 1] - 0.5 * state[cells_ - 2] - shape_.depth;
  }

  bool is_dry(const Vector& state) const override {
    return !(in_cells(state).minCoeff<Eigen::PropagateNaN>() > film * shape_.depth);
  }

 private:
  ConstValues in_cells(const Vector& state) const { return {state.data(), cells_}; }
  ConstValues at_faces(const Vector& state) const { return {&state[cells_], cells_ + 1}; }
  double wave_number() const { return std::numbers::pi / shape_.length; }
  double dispersion_factor() const {
    return std::tanh(wave_number() * shape_.depth) / (wave_number() * shape_.depth);
  }

  TankShape shape_;
  int cells_;
  int inner_faces_;
  double spacing_;
  double dispersion_;  // beta
  double breaking_rise_;
  double friction_;  // lambda H
  Smoother smoother_;
  Vector lag_;

  // Room for `find_rate`.
  Eigen::ArrayXd flux_;
  Eigen::ArrayXd inverse_depth_;
  Eigen::ArrayXd head_;
  Eigen::ArrayXd stress_;
};

}  // namespace

std::unique_ptr<Liquid> shallow_water_liquid(const TankShape& shape,
                                             const ShallowWaterOptions& options) {
  return std::make_unique<ShallowWater>(shape, options);
}

}  // namespace seam
