#include "surrogate/lssvm/candidates.hpp"

#include <cmath>

#include "surrogate/bandwidth.hpp"
#include "surrogate/levels.hpp"

namespace seam::lssvm {
namespace {

/// Adds `count` features like `pattern`, with scales in even ratios from `least` to `greatest`.
void add_series(Features& features, Feature pattern, int count, double least, double greatest) {
  if (!(least > 0.0 && greatest > 0.0)) return;
  for (int i = 0; i < count; ++i) {
    pattern.scale = least * std::pow(greatest / least, static_cast<double>(i) / (count - 1));
    features.push_back(pattern);
  }
}

class Candidates {
 public:
  Candidates(const TrainingSet& set, std::size_t output, double step)
      : set_(set),
        own_axis_(std::min(output, set.shape.axes - 1)),
        step_(step),
        slow_time_(step > 0.0 ? 1.0 / mean_frequency(set, step) : 0.0) {
    for (std::size_t channel = 0; channel < set.shape.channels(); ++channel)
      sizes_.push_back(channel_extent(set, channel).half_width());
  }

  /// Each other axis enters by itself, and as the deformation between it and the output's own.
  Features hysteresis() const {
    Features features;
    const std::size_t own = Shape::displacement(own_axis_);
    for (std::size_t axis = 0; axis < set_.shape.axes; ++axis) {
      const std::size_t u = Shape::displacement(axis);
      features.push_back({Operator::value, u});
      if (u == own) {
        add_series(features, {Operator::stop, u}, 6, 0.002 * size(u), 0.6 * size(u));
        add_series(features, {Operator::dahl, u}, 4, 0.003 * size(u), 0.5 * size(u));
        add_series(features, {Operator::wen, u, {}, 0.0, 0.7}, 3, 0.02 * size(u), 0.4 * size(u));
      } else {
        add_series(features, {Operator::stop, u}, 2, 0.05 * size(u), 0.3 * size(u));
        add_series(features, {Operator::stop, u, own}, 3, 0.02 * size(u), 0.4 * size(u));
      }
    }
    return features;
  }

  /// Yield in a plane, as in a bearing or a round column. A point's translations stand together,
  /// so only the axes near the output's own can share a plane with it.
  Features planes(Operator kind) const {
    Features features;
    const std::size_t u = Shape::displacement(own_axis_);
    for (std::size_t axis = 0; axis < set_.shape.axes; ++axis) {
      const std::size_t other = Shape::displacement(axis);
      if (other == u || axis + 2 < own_axis_ || axis > own_axis_ + 2 || size(other) == 0.0)
        continue;
      add_series(features, {kind, u, other}, 6, 0.002 * size(u), 0.3 * size(u));
    }
    return features;
  }

  Features inputs() const {
    Features features;
    for (std::size_t i = 0; i < set_.shape.inputs; ++i) {
      const std::size_t channel = set_.shape.input(i);
      features.push_back({Operator::value, channel});
      if (changes_in_a_test(set_, channel))
        add_series(features, {Operator::lag, channel}, 5, step_, 4.0 * slow_time_);
      if (set_.base_motion || size(channel) == 0.0) continue;
      // An input often scales the force.
      const std::size_t u = Shape::displacement(own_axis_);
      const std::size_t v = Shape::velocity(own_axis_);
      add_series(features, {.kind = Operator::dahl, .channel = u, .times = channel}, 2,
                 0.01 * size(u), 0.1 * size(u));
      features.push_back({.channel = u, .times = channel});
      features.push_back({.channel = v, .times = channel});
      if (step_ > 0.0)
        features.push_back({Operator::slip, v, {}, 2.0 * step_, 0.05 * size(v), channel});
    }
    return features;
  }

  Features viscosity() const {
    Features features;
    for (std::size_t axis = 0; axis < set_.shape.axes; ++axis) {
      const std::size_t v = Shape::velocity(axis);
      const int count = axis == own_axis_ ? 5 : 2;
      features.push_back({Operator::value, v});
      add_series(features, {Operator::lag, v}, count, step_ / 2.0, 2.0 * slow_time_);
      if (axis != own_axis_) continue;
      add_series(features, {Operator::saturation, v}, 3, 0.02 * size(v), 0.4 * size(v));
      for (const double limit : {0.03, 0.1, 0.3})
        features.push_back({Operator::slip, v, {}, 2.0 * step_, limit * size(v)});
    }
    return features;
  }

  Features creep() const {
    Features features;
    const std::size_t v = Shape::velocity(own_axis_);
    for (const double limit : {0.04, 1.2}) {
      add_series(features, {Operator::creep, v, {}, 0.0, limit * size(v)}, 3, slow_time_,
                 150.0 * slow_time_);
    }
    return features;
  }

  Features resonance() const {
    Features features;
    const std::size_t u = Shape::displacement(own_axis_);
    for (const Operator kind : {Operator::swing, Operator::swing_rate}) {
      add_series(features, {.kind = kind, .channel = set_.base_motion ? u + 1 : u, .shape = 0.1}, 5,
                 0.5 * slow_time_, 2.0 * slow_time_);
    }
    return features;
  }

  Features ageing() const {
    const std::size_t u = Shape::displacement(own_axis_);
    Features features = {{Operator::peak, u}};
    for (const double slip : {0.5, 8.0}) {
      add_series(features, {Operator::hardening, u, {}, 0.0, slip * size(u)}, 2, 0.05 * size(u),
                 0.15 * size(u));
    }
    return features;
  }

  Features motion() const {
    Features features;
    for (std::size_t channel = 0; channel < set_.shape.input(0); ++channel)
      features.push_back({Operator::value, channel});
    return features;
  }

 private:
  double size(std::size_t channel) const { return sizes_[channel]; }

  const TrainingSet& set_;
  std::size_t own_axis_;
  double step_;
  double slow_time_;
  Vector sizes_;  // Half the range of each channel.
};

}  // namespace

Features joined(Features first, const Features& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Features> candidate_features(const TrainingSet& set, std::size_t output, double step) {
  const Candidates candidates(set, output, step);
  if (set.base_motion)
    return {joined(joined(candidates.motion(), candidates.resonance()), candidates.inputs())};
  const Features basic = joined(candidates.hysteresis(), candidates.inputs());
  // In one group, the smooth law would take the sharp one's threshold, and keep it.
  const Features sharp = candidates.planes(Operator::plane_stop);
  const Features smooth = candidates.planes(Operator::plane_wen);
  if (step == 0.0) return {basic, sharp, smooth, candidates.ageing()};
  return {basic,
          sharp,
          smooth,
          candidates.viscosity(),
          candidates.creep(),
          candidates.resonance(),
          candidates.ageing()};
}

}  // namespace seam::lssvm
