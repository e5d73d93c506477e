#include "substructure_server/hardware/kinematics.hpp"

#include <cmath>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::lab {
namespace {

std::shared_ptr<LinearSolver> factor_normal(const SparseMatrix& wide) {
  return LinearSolver::factor(wide * wide.transposed());
}

}  // namespace

Kinematics::Kinematics(SparseMatrix matrix, std::optional<SparseMatrix> force_matrix) {
  set_jacobian(std::move(matrix), std::move(force_matrix));
}

Kinematics::Kinematics(std::vector<Link> links) : links_(std::move(links)) {
  Vector at_rest(links_.size());
  extend(Vector(3), at_rest);
}

void Kinematics::set_jacobian(SparseMatrix jacobian, std::optional<SparseMatrix> force_matrix) {
  jacobian_ = std::move(jacobian);
  transposed_ = jacobian_.transposed();
  normal_ = factor_normal(transposed_);
  force_normal_ = force_matrix ? factor_normal(*force_matrix) : normal_;
  force_transposed_ = force_matrix ? force_matrix->transposed() : jacobian_;
  force_matrix_ = force_matrix ? *std::move(force_matrix) : transposed_;
}

void Kinematics::extend(std::span<const double> u, std::span<double> x) {
  if (links_.empty()) return jacobian_.multiply(u, x);
  const double cosine = std::cos(u[2]);
  const double sine = std::sin(u[2]);
  std::vector<SparseMatrix::Entry> entries;
  for (int i = 0; i < std::ssize(links_); ++i) {
    const auto& [base, head] = links_[i];
    const double arm_x = cosine * head[0] - sine * head[1];
    const double arm_y = sine * head[0] + cosine * head[1];
    const double along_x = u[0] + arm_x - base[0];
    const double along_y = u[1] + arm_y - base[1];
    const double length = std::hypot(along_x, along_y);
    x[i] = length - std::hypot(head[0] - base[0], head[1] - base[1]);
    entries.insert(entries.end(), {{i, 0, along_x / length},
                                   {i, 1, along_y / length},
                                   {i, 2, (arm_x * along_y - arm_y * along_x) / length}});
  }
  set_jacobian({links_.size(), 3, std::move(entries)}, std::nullopt);
}

void Kinematics::fit(std::span<const double> x, std::span<double> u) const {
  if (!normal_)
    throw Error(ErrorKind::safety, "The actuators have swung into line, and hold nothing.");
  transposed_.multiply(x, u);
  normal_->solve(u);
}

// Accelerations leave out the terms in velocity squared, which are small beside the length of an
// actuator and serve only to lead a command by some milliseconds.
void Kinematics::to_actuators(const Motion& u, Motion& x) {
  extend(u.displacement, x.displacement);
  jacobian_.multiply(u.velocity, x.velocity);
  jacobian_.multiply(u.acceleration, x.acceleration);
}

void Kinematics::to_interface(const Motion& x, Motion& u) {
  if (links_.empty()) fit(x.displacement, u.displacement);
  // Gauss-Newton.
  for (int round = 0; !links_.empty() && round < 20; ++round) {
    Vector gap(links_.size());
    Vector step(3);
    extend(u.displacement, gap);
    add_scaled(-1.0, x.displacement, gap);
    fit(gap, step);
    add_scaled(-1.0, step, u.displacement);
    if (largest_magnitude(step) < 1e-13) break;
  }
  fit(x.velocity, u.velocity);
  fit(x.acceleration, u.acceleration);
}

void Kinematics::restoring_force(std::span<const double> f, std::span<double> r) const {
  force_matrix_.multiply(f, r);
}

void Kinematics::actuator_forces(std::span<const double> r, std::span<double> f) const {
  Vector multipliers(r.begin(), r.end());
  force_normal_->solve(multipliers);
  force_transposed_.multiply(multipliers, f);
}

}  // namespace seam::lab
