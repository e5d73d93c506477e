#include "coordinator/iteration/twin_fit.hpp"

#include <algorithm>
#include <utility>

#include "coordinator/iteration/least_squares.hpp"
#include "coordinator/iteration/terms.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int lanes = 8;
using Lanes = Eigen::Array<double, lanes, 1>;
using WideSlider = Slider<Lanes>;
using WideWave = Wave<Lanes>;
using WideResonator = Resonator<Lanes>;

constexpr Index most_samples = 1 << 16;  // A thousand periods.
constexpr double nudge = 1e-6;           // Of a shape, to find the slope by it.
constexpr double good_enough = 1e-4;     // A sum of squares.
constexpr Index least_samples = 16;
constexpr double newest_weight = 1.5;  // Beside 1 for the newest difference.
constexpr double weight_by_age = 0.7;

struct Range {
  double lower;
  double upper;
  double reach;
};

struct Samples {
  VectorXd u, v, a, force;
};

class CoordinateFit {
 public:
  CoordinateFit(const std::vector<Observed>& passes, const Vector& ground, double step) {
    take_samples(passes, ground, step);
    weigh_rows();
    problem_.evaluate = [this](const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) {
      evaluate(parameters, misfit, slopes);
    };
    set_ranges();
  }

  bool has_data() const {
    return ground_.size() >= least_samples && length_ > 0.0 && target_.squaredNorm() > 0.0;
  }
  /// Takes on the best new term for as long as one is worthwhile.
  VectorXd improve(VectorXd parameters) const;

 private:
  void take_samples(const std::vector<Observed>& passes, const Vector& ground, double step);
  void weigh_rows();
  void set_ranges();
  template <typename Of>
  MatrixXd rows_of(Of of) const;
  template <typename Term>
  MatrixXd respond(const std::array<Lanes, Term::shapes>& shape) const;
  template <typename Term>
  void add_term(const VectorXd& parameters, int term, VectorXd& misfit, MatrixXd& slopes) const;
  void evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const;
  template <typename Term>
  VectorXd with_best(VectorXd parameters, int term, const std::vector<Vector>& shapes) const;
  VectorXd with_wave_for(VectorXd parameters, int resonator) const;
  std::vector<VectorXd> larger_models(const VectorXd& parameters) const;
  std::vector<Vector> slider_shapes() const;
  std::vector<Vector> resonator_shapes() const;

  double step_ = 0.0;
  std::vector<Samples> passes_;  // The newest first.
  VectorXd ground_;
  double length_ = 0.0;  // The size of a typical stroke.
  VectorXd weights_;
  VectorXd target_;
  MatrixXd linear_terms_;
  LeastSquares problem_;
};

void CoordinateFit::take_samples(const std::vector<Observed>& passes, const Vector& ground,
                                 double step) {
  const Observed& newest = passes.back();
  const std::size_t stride = std::min(stride_for(newest.force), stride_for(newest.motion.velocity));
  std::size_t first = 0;
  while (first + 1 < ground.size() && ground[first] == 0.0 &&
         newest.force[first + 1] == newest.force[0])
    ++first;
  const Index count = std::min(most_samples, static_cast<Index>((ground.size() - first) / stride));
  const auto sample = [&](const Vector& signal) {
    return block_means(signal, first, stride, count);
  };
  step_ = step * static_cast<double>(stride);
  ground_ = sample(ground);
  for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
    const auto& [u, v, a] = pass->motion;
    passes_.push_back({sample(u), sample(v), sample(a), sample(pass->force)});
  }
  // Where only the ground moves, a stroke is about its acceleration over the frequency squared.
  const double rate = sample_angle / (step * static_cast<double>(stride_for(newest.force)));
  length_ = std::max(largest_magnitude(newest.motion.displacement),
                     largest_magnitude(ground) / (rate * rate));
}

// The rows are the newest pass, and then the difference between each pass and the one before it.
template <typename Of>
MatrixXd CoordinateFit::rows_of(Of of) const {
  const Index count = ground_.size();
  MatrixXd later = of(passes_.front());
  MatrixXd rows(count * std::ssize(passes_), later.cols());
  rows.topRows(count) = later;
  for (Index i = 1; i < std::ssize(passes_); ++i) {
    MatrixXd earlier = of(passes_[i]);
    rows.middleRows(i * count, count) = later - earlier;
    later.swap(earlier);
  }
  rows.array().colwise() *= weights_.array();
  return rows;
}

void CoordinateFit::weigh_rows() {
  const Index count = ground_.size();
  weights_.setOnes(count * std::ssize(passes_));
  target_ = rows_of([](const Samples& pass) { return pass.force; });
  const double whole = target_.head(count).norm();
  if (whole == 0.0) return;
  for (Index i = 0; i < std::ssize(passes_); ++i) {
    const double size = std::max(target_.segment(i * count, count).norm(), 1e-5 * whole);
    const double share = i == 0 ? newest_weight : std::pow(weight_by_age, i - 1);
    weights_.segment(i * count, count).setConstant(share / size);
  }
  target_.array() *= weights_.array();
  linear_terms_ = rows_of([&](const Samples& pass) {
    return (MatrixXd(count, parameter::slider) << VectorXd::Ones(count), pass.u, pass.v,
            pass.a + ground_)
        .finished();
  });
}

void CoordinateFit::set_ranges() {
  const Range gain{0.0, HUGE_VAL, HUGE_VAL};
  const Range yield{std::log(1e-5 * length_), std::log(100.0 * length_), 1.0};
  const Range exponent{0.0, std::log(50.0), 1.0};
  const double duration = step_ * static_cast<double>(ground_.size());
  const Range per_length{0.0, HUGE_VAL, 1.0 / length_};
  const std::vector<Range> swinging = {gain,
                                       {std::log(1.0 / duration), std::log(0.5 / step_), 0.2},
                                       {std::log(1e-3), std::log(2.0), 1.0},
                                       per_length,
                                       {0.0, HUGE_VAL, 4.0 / length_}};
  std::vector<Range> ranges = {{-HUGE_VAL, HUGE_VAL, HUGE_VAL}, gain, gain, gain};
  const auto add = [&](const std::vector<Range>& more) {
    ranges.insert(ranges.end(), more.begin(), more.end());
  };
  add({gain, yield, exponent, {std::log(1e-3 / duration), std::log(1.0 / step_), 2.0}});
  add(swinging);
  add({{0.0, HUGE_VAL, 0.5 * length_}, per_length, {1.2, 3.0, 0.2}});
  for (std::size_t i = 0; i < parameter::resonators.size(); ++i) {
    add(swinging);
    add({yield, exponent, {0.0, 1.0, 0.5}});
  }
  problem_.lower = problem_.upper = problem_.reach = VectorXd(parameter::count);
  for (int i = 0; i < parameter::count; ++i) {
    problem_.lower[i] = ranges[i].lower;
    problem_.upper[i] = ranges[i].upper;
    problem_.reach[i] = ranges[i].reach;
  }
}

template <typename Term>
MatrixXd CoordinateFit::respond(const std::array<Lanes, Term::shapes>& shape) const {
  return rows_of([&](const Samples& pass) {
    Eigen::Matrix<double, lanes, Eigen::Dynamic> forces(lanes, ground_.size());
    Term term(shape, step_, pass.u[0]);
    for (Index i = 0; i < ground_.size(); ++i)
      forces.col(i) = term.advance(pass.u[i], pass.v[i], ground_[i]);
    return MatrixXd(forces.transpose());
  });
}

// The first lane is the term itself, and each of the others has one of its shapes nudged.
template <typename Term>
void CoordinateFit::add_term(const VectorXd& parameters, int term, VectorXd& misfit,
                             MatrixXd& slopes) const {
  static_assert(Term::shapes < lanes);
  const double gain = parameters[term];
  if (gain == 0.0) return;
  std::array shape = shape_after<Term, Lanes>(parameters.data() + term);
  for (int i = 0; i < Term::shapes; ++i) shape[i][i + 1] += nudge;
  const MatrixXd forces = respond<Term>(shape);
  misfit += gain * forces.col(0);
  slopes.col(term) = forces.col(0);
  slopes.middleCols(term + 1, Term::shapes) =
      (gain / nudge) * (forces.middleCols(1, Term::shapes).colwise() - forces.col(0));
}

void CoordinateFit::evaluate(const VectorXd& parameters, VectorXd& misfit, MatrixXd& slopes) const {
  slopes.setZero(target_.size(), parameter::count);
  slopes.leftCols(parameter::slider) = linear_terms_;
  misfit = linear_terms_ * parameters.head(parameter::slider) - target_;
  add_term<WideSlider>(parameters, parameter::slider, misfit, slopes);
  add_term<WideWave>(parameters, parameter::wave, misfit, slopes);
  for (const int term : parameter::resonators)
    add_term<WideResonator>(parameters, term, misfit, slopes);
}

/// Gives `term` that of the shapes which explains most of what the linear terms cannot.
template <typename Term>
VectorXd CoordinateFit::with_best(VectorXd parameters, int term,
                                  const std::vector<Vector>& shapes) const {
  VectorXd misfit;
  MatrixXd slopes;
  evaluate(parameters, misfit, slopes);
  MatrixXd known = linear_terms_;
  for (Index i = 0; i < known.cols(); ++i) known.col(i).normalize();
  MatrixXd overlaps = known.transpose() * known;
  overlaps.diagonal().array() += 1e-9;
  double most_explained = 0.0;
  for (std::size_t first = 0; first < shapes.size(); first += lanes) {
    const auto shape_in = [&](int lane) {
      return &shapes[std::min(first + lane, shapes.size() - 1)];
    };
    std::array<Lanes, Term::shapes> shape;
    for (int lane = 0; lane < lanes; ++lane) {
      for (int i = 0; i < Term::shapes; ++i) shape[i][lane] = (*shape_in(lane))[i];
    }
    MatrixXd forces = respond<Term>(shape);
    forces -= known * solve_symmetric(overlaps, known.transpose() * forces);
    for (int lane = 0; lane < lanes; ++lane) {
      const double overlap = -forces.col(lane).dot(misfit);
      const double gain = overlap / forces.col(lane).squaredNorm();
      if (!(gain > 0.0 && gain * overlap > most_explained)) continue;
      most_explained = gain * overlap;
      parameters[term] = gain;
      std::ranges::copy(*shape_in(lane), parameters.data() + term + 1);
    }
  }
  return parameters;
}

std::vector<Vector> CoordinateFit::slider_shapes() const {
  std::vector<Vector> shapes;
  const int rate = parameter::slider + 1 + WideSlider::log_relaxation_rate;
  for (const double log_rate : {problem_.lower[rate] + 5.0, problem_.upper[rate] - 3.0}) {
    for (int i = 0; i < lanes; ++i) shapes.push_back({std::log(length_) - i, 1.0, log_rate});
  }
  return shapes;
}

std::vector<Vector> CoordinateFit::resonator_shapes() const {
  constexpr double spacing = 0.08;
  std::vector<Vector> shapes;
  const int frequency = parameter::first_resonator + 1 + Swinging::log_frequency;
  const double highest = problem_.upper[frequency];
  const int count =
      std::min(8 * lanes, static_cast<int>((highest - problem_.lower[frequency]) / spacing));
  for (int i = 0; i < count; ++i) {
    shapes.push_back(
        {highest - i * spacing, std::log(0.06), 0.0, 0.0, std::log(length_), 0.5, 0.0});
  }
  return shapes;
}

/// Turns a resonator into a wave that begins to break at half its stroke.
VectorXd CoordinateFit::with_wave_for(VectorXd parameters, int resonator) const {
  const double mass = std::exchange(parameters[resonator], 0.0);
  const double log_frequency = parameters[resonator + 1 + Swinging::log_frequency];
  const double stroke =
      passes_.front().force.lpNorm<Eigen::Infinity>() / (mass * std::exp(2.0 * log_frequency));
  parameters.segment<1 + WideWave::shapes>(parameter::wave) << mass, log_frequency, std::log(0.01),
      0.0, 0.5 / stroke, 0.5 * stroke, 0.7 / stroke, 1.8;
  return parameters;
}

std::vector<VectorXd> CoordinateFit::larger_models(const VectorXd& parameters) const {
  std::vector<VectorXd> models;
  if (parameters[parameter::slider] == 0.0)
    models.push_back(with_best<WideSlider>(parameters, parameter::slider, slider_shapes()));
  const auto gain_of = [&](int term) { return parameters[term]; };
  const auto [lighter, heavier] = std::ranges::minmax(parameter::resonators, {}, gain_of);
  if (gain_of(lighter) == 0.0)
    models.push_back(with_best<WideResonator>(parameters, lighter, resonator_shapes()));
  if (gain_of(parameter::wave) == 0.0 && gain_of(heavier) > 0.0)
    models.push_back(with_wave_for(parameters, heavier));
  return models;
}

VectorXd CoordinateFit::improve(VectorXd parameters) const {
  constexpr int most_new_terms = 4;
  parameters = parameters.cwiseMin(problem_.upper).cwiseMax(problem_.lower);
  double cost = problem_.minimise(parameters);
  for (int terms = 0; terms < most_new_terms && cost > good_enough; ++terms) {
    const double before = cost;
    for (VectorXd& model : larger_models(parameters)) {
      const double model_cost = problem_.minimise(model);
      if (!(model_cost < std::min(cost, worthwhile_share * before))) continue;
      cost = model_cost;
      parameters = model;
    }
    if (cost == before) break;
  }
  return parameters;
}

}  // namespace

void fit_coordinate(const std::vector<Observed>& passes, const Vector& ground, double step,
                    std::span<double> parameters) {
  const CoordinateFit fit(passes, ground, step);
  if (!fit.has_data()) return;
  Eigen::Map<VectorXd> values(parameters.data(), parameter::count);
  values = fit.improve(values);
}

}  // namespace seam
