#include "coordinator/iteration/twin.hpp"

#include <optional>

#include "coordinator/iteration/terms.hpp"
#include "coordinator/iteration/twin_fit.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

using parameter::One;

/// With more DOFs, the dense change of coordinates would cost more than it saves.
constexpr std::size_t most_coupled_dofs = 500;

Eigen::MatrixXd to_dense(const SparseMatrix& matrix, Eigen::Index size) {
  Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(size, size);
  for (const auto& [row, column, value] : matrix.entries()) dense(row, column) = value;
  return dense;
}

SparseMatrix to_sparse(const Eigen::MatrixXd& dense) {
  std::vector<SparseMatrix::Entry> entries;
  for (int row = 0; row < dense.rows(); ++row) {
    for (int column = 0; column < dense.cols(); ++column) {
      if (std::abs(dense(row, column)) > 1e-12)
        entries.push_back({row, column, dense(row, column)});
    }
  }
  const auto size = static_cast<std::size_t>(dense.rows());
  return {size, size, std::move(entries)};
}

/// The unit lower triangle B of `coupling` = B' D B, with D diagonal. For a chain of springs that
/// starts at the ground, its rows are the springs' deformations.
Eigen::MatrixXd uncouple(Eigen::MatrixXd coupling) {
  const Eigen::VectorXd least_pivots = 1e-9 * coupling.diagonal().cwiseAbs();
  Eigen::MatrixXd rows = Eigen::MatrixXd::Identity(coupling.rows(), coupling.cols());
  for (Eigen::Index i = coupling.rows() - 1; i > 0; --i) {
    if (coupling(i, i) <= least_pivots[i]) continue;
    rows.row(i).head(i) = coupling.row(i).head(i) / coupling(i, i);
    coupling.topLeftCorner(i, i) -= rows.row(i).head(i).transpose() * coupling.row(i).head(i);
  }
  return rows;
}

/// One row of `matrix` times histories, of which an empty one is zero throughout.
template <typename HistoryOf>
void add_row(const SparseMatrix& matrix, int row, HistoryOf history_of, Vector& sum,
             double factor = 1.0) {
  for (const SparseMatrix::Entry& entry : matrix.entries()) {
    if (entry.row != row) continue;
    const Vector& history = history_of(entry.column);
    if (!history.empty()) add_scaled(factor * entry.value, history, sum);
  }
}

}  // namespace

Twin::Twin(const Declaration& declared, std::vector<Vector> ground, double step)
    : ground_(std::move(ground)),
      step_(step),
      rigid_mass_(SparseMatrix(dofs(), dofs()) + declared.step.mass),
      coordinates_(SparseMatrix::diagonal(Vector(dofs(), 1.0))),
      from_dofs_(coordinates_) {
  const SparseMatrix zero(dofs(), dofs());
  const SparseMatrix stiffness = zero + declared.in_slow_motion().stiffness;
  const SparseMatrix damping = zero + declared.in_slow_motion().damping;
  if (dofs() <= most_coupled_dofs) {
    const auto size = static_cast<Eigen::Index>(dofs());
    const Eigen::MatrixXd rows = uncouple(to_dense(stiffness + step * damping, size));
    coordinates_ = to_sparse(rows);
    from_dofs_ = to_sparse(rows.triangularView<Eigen::UnitLower>().solve(
                               Eigen::MatrixXd::Identity(size, size)))
                     .transposed();
  }
  to_dofs_ = coordinates_.transposed();
  const Vector springs = (from_dofs_ * stiffness * from_dofs_.transposed()).diagonal();
  const Vector dashpots = (from_dofs_ * damping * from_dofs_.transposed()).diagonal();
  parameters_.resize(dofs() * parameter::count);
  for (std::size_t i = 0; i < dofs(); ++i) {
    parameters_[i * parameter::count + parameter::stiffness] = std::max(0.0, springs[i]);
    parameters_[i * parameter::count + parameter::damping] = std::max(0.0, dashpots[i]);
  }
}

void Twin::fit(const std::vector<std::span<const Trace>>& passes) {
  const SparseMatrix inertia = from_dofs_ * rigid_mass_;
  const auto ground_of = [&](int dof) -> const Vector& { return ground_[dof]; };
  for (int i = 0; i < static_cast<int>(dofs()); ++i) {
    const std::size_t steps = passes.back()[i].answered.size();
    Vector ground(steps);
    add_row(coordinates_, i, ground_of, ground);
    std::vector<Observed> observed;
    for (const std::span<const Trace> traces : passes) {
      Observed& one = observed.emplace_back(Observed{Motion::at_rest(steps), Vector(steps)});
      const auto of = [&](Vector Motion::*quantity) {
        return [=](int dof) -> const Vector& { return traces[dof].motion.*quantity; };
      };
      for (const auto quantity : motion_quantities)
        add_row(coordinates_, i, of(quantity), one.motion.*quantity);
      add_row(
          from_dofs_, i, [&](int dof) -> const Vector& { return traces[dof].answered; }, one.force);
      add_row(inertia, i, of(&Motion::acceleration), one.force, -1.0);
      add_row(inertia, i, ground_of, one.force, -1.0);
    }
    fit_coordinate(observed, ground, step_,
                   std::span(parameters_).subspan(i * parameter::count, parameter::count));
  }
}

std::vector<Vector> Twin::play(std::span<const Trace> traces) const {
  const std::size_t steps = traces.empty() ? 0 : traces.front().answered.size();
  std::vector<Vector> forces(dofs(), Vector(steps));
  Run run(*this);
  Motion motion = Motion::at_rest(dofs());
  Vector force;
  for (std::size_t step = 0; step < steps; ++step) {
    for (const auto quantity : motion_quantities) {
      for (std::size_t i = 0; i < dofs(); ++i)
        (motion.*quantity)[i] = (traces[i].motion.*quantity)[step];
    }
    force.assign(dofs(), 0.0);
    run.add_force(motion, force);
    for (std::size_t i = 0; i < dofs(); ++i) forces[i][step] = force[i];
    run.commit(motion);
  }
  return forces;
}

/// The terms of one coordinate.
class Twin::Run::Coordinate {
 public:
  Coordinate(const double* parameters, double step) : parameters_(parameters), step_(step) {
    term_stiffness_ = parameters[parameter::slider];
    for (const int term :
         {parameter::wave, parameter::first_resonator, parameter::second_resonator}) {
      const double* shape = parameters + term + 1;
      const double frequency = std::exp(shape[Swinging::log_frequency]);
      const double ratio = std::exp(shape[Swinging::log_damping_ratio]);
      term_stiffness_ += parameters[term] * frequency * frequency;
      term_damping_ += parameters[term] * 2.0 * ratio * frequency;
    }
  }

  double stiffness() const { return parameters_[parameter::stiffness] + term_stiffness_; }
  double damping() const { return parameters_[parameter::damping] + term_damping_; }
  double mass() const { return parameters_[parameter::mass]; }

  void start(double displacement) {
    if (const double* gain = parameters_ + parameter::slider; *gain > 0.0)
      slider_.emplace(shape_after<Slider<One>, One>(gain), step_, displacement);
    if (const double* gain = parameters_ + parameter::wave; *gain > 0.0)
      wave_.emplace(shape_after<Wave<One>, One>(gain), step_, displacement);
    for (const int term : parameter::resonators) {
      if (const double* gain = parameters_ + term; *gain > 0.0)
        resonators_.push_back(
            {*gain, {shape_after<Resonator<One>, One>(gain), step_, displacement}});
    }
  }

  /// The next step's force, less what the three derivatives make of that step's motion.
  double foresee(double u, double v, double a, double next_ground) {
    u += step_ * (v + 0.25 * step_ * a);
    v += step_ * a;
    double force = -term_stiffness_ * u - term_damping_ * v;
    if (slider_) force += parameters_[parameter::slider] * slider_->advance(u, v, next_ground)[0];
    if (wave_) force += parameters_[parameter::wave] * wave_->advance(u, v, next_ground)[0];
    for (auto& [gain, resonator] : resonators_)
      force += gain * resonator.advance(u, v, next_ground)[0];
    return force;
  }

 private:
  const double* parameters_;
  double step_;
  double term_stiffness_ = 0.0;
  double term_damping_ = 0.0;
  std::optional<Slider<One>> slider_;
  std::optional<Wave<One>> wave_;
  std::vector<std::pair<double, Resonator<One>>> resonators_;
};

Twin::Run::Run(const Twin& twin)
    : twin_(twin),
      foreseen_(twin.dofs()),
      ground_(twin.dofs()),
      own_(Motion::at_rest(twin.dofs())),
      own_ground_(twin.dofs()),
      own_force_(twin.dofs()) {
  for (std::size_t i = 0; i < twin.dofs(); ++i)
    coordinates_.emplace_back(&twin.parameters_[i * parameter::count], twin.step_);
  const auto over_dofs = [&](double (Coordinate::*derivative)() const) {
    Vector diagonal;
    for (const Coordinate& coordinate : coordinates_)
      diagonal.push_back((coordinate.*derivative)());
    return twin.to_dofs_ * SparseMatrix::diagonal(diagonal) * twin.coordinates_;
  };
  matrices_ = {over_dofs(&Coordinate::stiffness), over_dofs(&Coordinate::damping),
               over_dofs(&Coordinate::mass) + twin.rigid_mass_};
  foresee_inertia();
}

Twin::Run::Run(Run&&) noexcept = default;
Twin::Run::~Run() = default;

void Twin::Run::foresee_inertia() {
  for (std::size_t i = 0; i < ground_.size(); ++i)
    ground_[i] = step_ < twin_.ground_[i].size() ? twin_.ground_[i][step_] : 0.0;
  matrices_.mass.multiply(ground_, foreseen_);
}

void Twin::Run::add_force(const Motion& motion, std::span<double> force) const {
  add_scaled(1.0, foreseen_, force);
  matrices_.stiffness.add_product(motion.displacement, force);
  matrices_.damping.add_product(motion.velocity, force);
  matrices_.mass.add_product(motion.acceleration, force);
}

void Twin::Run::commit(const Motion& motion) {
  ++step_;
  foresee_inertia();
  twin_.coordinates_.multiply(ground_, own_ground_);
  for (const auto quantity : motion_quantities)
    twin_.coordinates_.multiply(motion.*quantity, own_.*quantity);
  const auto& [u, v, a] = own_;
  for (std::size_t i = 0; i < coordinates_.size(); ++i) {
    if (step_ == 1) coordinates_[i].start(u[i]);
    own_force_[i] = coordinates_[i].foresee(u[i], v[i], a[i], own_ground_[i]);
  }
  twin_.to_dofs_.add_product(own_force_, foreseen_);
}

}  // namespace seam
