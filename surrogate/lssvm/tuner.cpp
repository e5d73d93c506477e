#include "surrogate/lssvm/tuner.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"

namespace seam::lssvm {
namespace {

constexpr double greatest_setting_change = 0.5;

std::vector<Setting> settings_of(const Machine& machine) {
  std::vector<Setting> settings;
  for (std::size_t j = 0; j < machine.features.size(); ++j) {
    for (double Feature::*value : {&Feature::scale, &Feature::shape}) {
      if (machine.features[j].*value > 0.0) settings.push_back({j, value});
    }
  }
  return settings;
}

/// The weights, the projection and the centres, in the order of the Jacobian.
Vector unknowns_of(const Machine& machine) {
  Vector all = machine.weights;
  for (const Dense* part : {&machine.projection, &machine.centres})
    all.insert(all.end(), part->values().begin(), part->values().end());
  return all;
}

/// How many of the residuals tell something new, from the correlation of neighbours.
double independent_count(const Vector& residuals) {
  const std::span<const double> all = residuals;
  const double correlation = std::clamp(
      dot(all.first(all.size() - 1), all.subspan(1)) / (dot(all, all) + 1e-300), 0.0, 0.99);
  return static_cast<double>(all.size()) * (1.0 - correlation) / (1.0 + correlation);
}

/// The factor of each unknown's square in the penalty. Dividing by a feature's present size makes
/// the penalty grow as that size and not as its square, which drives idle features to zero.
Vector penalties_of(const Machine& machine, double strength) {
  const double small = 0.02;
  Vector penalties(machine.weights.size(), strength);
  penalties.resize(unknowns_of(machine).size(), 0.0);
  penalties.front() = 0.0;
  const std::size_t features = machine.features.size();
  for (std::size_t j = 0; j < features; ++j) {
    penalties[1 + j] = strength / (std::abs(machine.weights[1 + j]) + small);
    double reach = 0.0;
    for (std::size_t k = 0; k < machine.directions(); ++k)
      reach = std::hypot(reach, machine.projection(j, k));
    for (std::size_t k = 0; k < machine.directions(); ++k)
      penalties[machine.weights.size() + k * features + j] = strength / (reach + small);
  }
  return penalties;
}

/// The damped Gauss-Newton change of the unknowns that `gram` covers.
std::optional<Vector> best_change(Dense gram, const Vector& unknowns, const Vector& penalties,
                                  double damping) {
  const std::size_t size = gram.rows() - 1;
  Dense penalty(size, size);
  for (std::size_t j = 0; j < size; ++j) {
    penalty(j, j) = damping;
    if (j >= unknowns.size()) continue;
    penalty(j, j) += penalties[j];
    gram(size, j) -= penalties[j] * unknowns[j];
  }
  return solve_penalised(gram, std::move(penalty));
}

class Search {
 public:
  Search(Machine machine, const RowSampler& sampler, const Tuning& tuning)
      : sampler_(sampler), settings_(settings_of(machine)), tuning_(tuning) {
    penalties_ = penalties_of(machine, 1e-5);
    present_ = solved(std::move(machine));
  }

  Tuned present() const {
    const Vector errors = present_.rows.held_out.size() > 0
                              ? residuals(present_.machine, present_.rows.held_out)
                              : present_.residuals;
    return {present_.machine, std::sqrt(dot(errors, errors))};
  }

  /// False if no step helps.
  bool step() {
    const double error = dot(present_.residuals, present_.residuals) + 1e-10;
    penalties_ = penalties_of(present_.machine,
                              tuning_.penalty * error / independent_count(present_.residuals));
    const Dense gram = jacobian_gram(present_.machine, settings_, present_.rows.fitted);
    const Vector unknowns = unknowns_of(present_.machine);
    for (int attempt = 0; attempt < 6; ++attempt, damping_ *= 5.0) {
      const auto change = best_change(gram, unknowns, penalties_, damping_ * error);
      if (!change) continue;
      Point next = solved(changed(*change));
      if (!(cost(next) < cost(present_))) continue;
      present_ = std::move(next);
      if (attempt == 0) damping_ /= 2.5;
      return true;
    }
    return false;
  }

 private:
  struct Point {
    Machine machine;
    SplitRows rows;
    Vector residuals;
  };

  double cost(const Point& point) const {
    const Vector unknowns = unknowns_of(point.machine);
    double sum = dot(point.residuals, point.residuals);
    for (std::size_t j = 0; j < unknowns.size(); ++j)
      sum += penalties_[j] * unknowns[j] * unknowns[j];
    return sum;
  }

  Machine changed(std::span<const double> change) const {
    Machine machine = present_.machine;
    for (const std::span<double> part :
         {std::span(machine.weights), machine.projection.values(), machine.centres.values()}) {
      add_scaled(part, 1.0, change.first(part.size()));
      change = change.subspan(part.size());
    }
    for (std::size_t s = 0; s < settings_.size(); ++s) {
      Feature& feature = machine.features[settings_[s].feature];
      feature.*settings_[s].value *=
          std::exp(std::clamp(change[s], -greatest_setting_change, greatest_setting_change));
      if (has_time_constant(feature.kind))
        feature.scale = std::max(feature.scale, tuning_.shortest_time);
    }
    return machine;
  }

  /// The machine with the best weights for all else in it.
  Point solved(Machine machine) const {
    std::vector<Feature> features = machine.features;
    for (const auto& [feature, value] : settings_) {
      features.push_back(machine.features[feature]);
      features.back().*value *= std::exp(setting_nudge);
    }
    SplitRows rows = sampler_.sample(features);
    if (const auto change =
            best_change(weight_gram(machine, rows.fitted), machine.weights, penalties_, 1e-13))
      add_scaled(machine.weights, 1.0, *change);
    Vector errors = residuals(machine, rows.fitted);
    return {std::move(machine), std::move(rows), std::move(errors)};
  }

  const RowSampler& sampler_;
  std::vector<Setting> settings_;
  Tuning tuning_;
  Vector penalties_;
  Point present_;
  double damping_ = 1.0;  // As a share of the mean square error.
};

}  // namespace

Tuned tune(Machine machine, const RowSampler& sampler, const Tuning& tuning) {
  const int patience = 4 + tuning.most_steps / 8;
  Search search(std::move(machine), sampler, tuning);
  Tuned best = search.present();
  double mark = best.error;
  int last_gain = 0;
  for (int step = 1; step <= tuning.most_steps && step <= last_gain + patience; ++step) {
    if (interrupted() || !search.step()) break;
    Tuned present = search.present();
    if (present.error < 0.99 * mark) std::tie(mark, last_gain) = std::pair(present.error, step);
    if (present.error < best.error) best = std::move(present);
  }
  return best;
}

}  // namespace seam::lssvm
