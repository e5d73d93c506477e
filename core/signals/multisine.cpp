// Summing hundreds of sines at every step would cost several times as much as the test itself. The
// sum has no power above its band, so it is taken at every few steps and interpolated between.

#include "core/signals/multisine.hpp"

#include <algorithm>

#include <Eigen/Core>

namespace seam {
namespace {

constexpr double two_pi = 2.0 * std::numbers::pi;
/// A polynomial through so many knots follows a sine, between the middle two, to within
/// sin(turn / 2)^knots of its amplitude, where the sine turns by `turn` from knot to knot: 5e-17.
constexpr int knots = 40;
constexpr double most_turn = 0.8;
constexpr int knots_before = knots / 2 - 1;
constexpr double most_stride = 64.0;

using Weights = Eigen::Matrix<double, Eigen::Dynamic, knots, Eigen::RowMajor>;

/// Lagrange's weights of the knots, for each of the `stride` steps from the middle knot on.
Weights interpolation_weights(int stride) {
  Weights weights = Weights::Ones(stride, knots);
  for (int row = 0; row < stride; ++row) {
    const double place = knots_before + static_cast<double>(row) / stride;
    for (int knot = 0; knot < knots; ++knot) {
      for (int other = 0; other < knots; ++other) {
        if (other != knot) weights(row, knot) *= (place - other) / (knot - other);
      }
    }
  }
  return weights;
}

/// The sum and its two derivatives, as columns. Each sine is a phasor that turns from row to row.
Eigen::MatrixX3d sum_at_knots(const Eigen::ArrayXd& omega, const Eigen::ArrayXd& phase,
                              Eigen::Index rows, double interval) {
  const Eigen::ArrayXd turn_cosine = (omega * interval).cos();
  const Eigen::ArrayXd turn_sine = (omega * interval).sin();
  Eigen::ArrayXd cosine = (phase - omega * interval * knots_before).cos();
  Eigen::ArrayXd sine = (phase - omega * interval * knots_before).sin();
  Eigen::ArrayXd next_sine(omega.size());
  Eigen::MatrixX3d sums(rows, 3);
  for (Eigen::Index row = 0; row < rows; ++row) {
    sums.row(row) << sine.sum(), (omega * cosine).sum(), -(omega.square() * sine).sum();
    next_sine = sine * turn_cosine + cosine * turn_sine;
    cosine = cosine * turn_cosine - sine * turn_sine;
    sine.swap(next_sine);
  }
  return sums;
}

std::vector<double> interpolated(const Eigen::Ref<const Eigen::VectorXd>& at_knots,
                                 const Weights& weights, std::size_t samples) {
  std::vector<double> values;
  values.reserve(samples);
  for (Eigen::Index first = 0; values.size() < samples; ++first) {
    const Eigen::Vector<double, knots> near = at_knots.segment<knots>(first);
    for (Eigen::Index row = 0; row < weights.rows() && values.size() < samples; ++row)
      values.push_back(weights.row(row).dot(near));
  }
  return values;
}

}  // namespace

Waveform multisine(Band band, std::size_t tones, std::size_t samples, double step, Random& random) {
  Eigen::ArrayXd omega(tones);
  Eigen::ArrayXd phase(tones);
  for (Eigen::Index i = 0; i < omega.size(); ++i) {
    const double share = (static_cast<double>(i) + random.uniform()) / static_cast<double>(tones);
    omega[i] = two_pi * std::lerp(band.from, band.to, share);
    phase[i] = two_pi * random.uniform();
  }
  const auto stride =
      static_cast<int>(std::clamp(most_turn / (omega.maxCoeff() * step), 1.0, most_stride));
  const Eigen::MatrixX3d sums = sum_at_knots(
      omega, phase, static_cast<Eigen::Index>(samples) / stride + knots, stride * step);
  const Weights weights = interpolation_weights(stride);
  return {interpolated(sums.col(0), weights, samples), interpolated(sums.col(1), weights, samples),
          interpolated(sums.col(2), weights, samples)};
}

}  // namespace seam
