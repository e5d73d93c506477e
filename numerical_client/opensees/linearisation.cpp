#include "numerical_client/opensees/linearisation.hpp"

#include <limits>

#include "core/dynamics/vectors.hpp"
#include "core/holding.hpp"

namespace seam::opensees {
namespace {

/// In m or rad: far below any yielding, and far above the tolerance of an analysis.
constexpr double probe_size = 1e-6;
/// In N/m or N m/rad: for a first look at a model. A DOF that nothing resists yet keeps the stiff
/// one.
constexpr double stiff_spring = 1e14;
constexpr double soft_spring = 1e8;
/// A spring this many times stiffer than the model gives way by a millionth of a step's motion, and
/// rounds the force to 1e-10. Inertia can be far stiffer still, but is linear, and so is allowed
/// for.
constexpr double over_stiffness = 1e6;
constexpr double over_inertia = 1e4;

/// Of the interface's motion. A DOF that follows less is left out of the integrator's corrections,
/// which are themselves a small part of that motion.
constexpr double least_share = 1e-6;

struct Probed {
  SparseMatrix forces;
  std::vector<Linearisation::Influence> influences;
};

Vector slope(Vector ahead, const Vector& behind, double size) {
  for (std::size_t i = 0; i < ahead.size(); ++i) ahead[i] = (ahead[i] - behind[i]) / (2.0 * size);
  return ahead;
}

/// Central differences by one quantity at each DOF. What is lost in rounding becomes zero.
Probed probe(Stepper& stepper, double time_step, std::size_t quantity) {
  const std::size_t size = stepper.springs().size();
  const double amount = probe_size * rate_of(quantity, time_step);
  const auto try_out = [&](std::size_t dof, double value) {
    Stepper::Target target{.motion = Motion::at_rest(size), .time_step = time_step};
    (target.motion.*quantities[quantity])[dof] = value;
    report_holding();
    stepper.mark();
    stepper.step(target);
    std::pair result(stepper.state(), stepper.displacements());
    stepper.undo();
    return result;
  };
  Probed probed;
  std::vector<SparseMatrix::Entry> entries;
  for (int column = 0; column < static_cast<int>(size); ++column) {
    const auto [ahead, field_ahead] = try_out(column, amount);
    const auto [behind, field_behind] = try_out(column, -amount);
    probed.influences.push_back(
        {slope(field_ahead, field_behind, amount), slope(ahead.outputs, behind.outputs, amount)});
    const Vector forces = slope(ahead.force, behind.force, amount);
    for (int row = 0; row < static_cast<int>(size); ++row) {
      const double rounding = 8.0 * std::numeric_limits<double>::epsilon() *
                              stepper.springs()[row] *
                              (std::abs(stepper.origin()[row]) + probe_size);
      if (std::abs(forces[row]) * amount > rounding) entries.push_back({row, column, forces[row]});
    }
  }
  probed.forces = {size, size, std::move(entries)};
  return probed;
}

SparseMatrix symmetric(const SparseMatrix& matrix) { return 0.5 * (matrix + matrix.transposed()); }

/// Takes the springs' give out of matrices that were measured through them.
Matrices without_springs(Matrices measured, double time_step, Vector springs) {
  for (double& spring : springs) spring = 1.0 / spring;
  const SparseMatrix lost =
      effective_stiffness(measured, time_step) * SparseMatrix::diagonal(springs);
  for (const auto derivative : derivatives) {
    SparseMatrix& matrix = measured.*derivative;
    if (matrix.rows() > 0) matrix = symmetric(matrix + lost * matrix);
  }
  return measured;
}

/// The springs that suit the model, as seen through `springs`; 0 where nothing is seen.
Vector suit_springs(Interpreter& opensees, const NodeFile& file, const Model& model,
                    double time_step, Vector springs) {
  opensees.branch();
  Stepper stepper(opensees, file, model, springs);
  Matrices rough;
  for (std::size_t quantity = 0; quantity < quantities.size(); ++quantity) {
    rough.*derivatives[quantity] = probe(stepper, time_step, quantity).forces;
  }
  opensees.drop();
  const Vector stiffness = rough.stiffness.diagonal();
  const Vector effective = effective_stiffness(rough, time_step).diagonal();
  for (std::size_t i = 0; i < springs.size(); ++i) {
    springs[i] =
        std::max(over_stiffness * std::abs(stiffness[i]), over_inertia * std::abs(effective[i]));
  }
  return springs;
}

/// The mass or the damping that the static shapes meet: Guyan (1965), AIAA J. 3(2), 380.
SparseMatrix condense(Interpreter& opensees, const Model& model, const std::string& command,
                      const std::vector<Linearisation::Influence>& statics) {
  std::vector<Vector> shapes;
  for (const Linearisation::Influence& influence : statics)
    shapes.push_back(influence.displacements);
  const std::vector<Vector> forces = model.forces_of(opensees, command, shapes);
  const double unit_of_work = model.force_unit[0] * model.motion_unit[0];
  std::vector<SparseMatrix::Entry> entries;
  for (int row = 0; row < std::ssize(shapes); ++row) {
    for (int column = 0; column < std::ssize(shapes); ++column) {
      entries.push_back({row, column, dot(shapes[row], forces[column]) * unit_of_work});
    }
  }
  return symmetric({shapes.size(), shapes.size(), std::move(entries)});
}

bool differ_inside(const Model& model, const Vector& dynamic, const Vector& statical) {
  const double least = 1e-7 * largest_magnitude(statical);
  return std::ranges::any_of(
      model.inner, [&](std::size_t i) { return std::abs(dynamic[i] - statical[i]) > least; });
}

/// Inertia keeps a step's influence local, so in a large model these are few.
std::vector<std::size_t> find_reached(const Model& model, const Linearisation& linear,
                                      double time_step) {
  Vector shares(model.dofs.size());
  for (std::size_t dof = 0; dof < model.interface.size(); ++dof) {
    const double own = std::abs(linear.statics[dof].displacements[model.interface[dof]]);
    for (std::size_t quantity = 0; quantity < quantities.size(); ++quantity) {
      const Vector& field = linear.within_step[quantity][dof].displacements;
      const double weight = rate_of(quantity, time_step) / own;
      for (const std::size_t i : model.inner) shares[i] += weight * std::abs(field[i]);
    }
  }
  std::vector<std::size_t> reached;
  std::ranges::copy_if(model.inner, std::back_inserter(reached),
                       [&](std::size_t i) { return shares[i] > least_share; });
  return reached;
}

}  // namespace

double rate_of(std::size_t quantity, double time_step) {
  return quantity == 0 ? 1.0 : 2.0 / time_step * rate_of(quantity - 1, time_step);
}

SparseMatrix effective_stiffness(const Matrices& matrices, double time_step) {
  if (time_step == 0.0) return matrices.stiffness;
  return matrices.stiffness + rate_of(1, time_step) * matrices.damping +
         rate_of(2, time_step) * matrices.mass;
}

Vector Linearisation::choose_springs(Interpreter& opensees, const NodeFile& file,
                                     const Model& model, double time_step) {
  Vector springs(model.interface.size(), stiff_spring);
  const Vector first = suit_springs(opensees, file, model, time_step, springs);
  if (std::ranges::min(first) > 0.0) return first;

  // What is lost in a stiff spring's rounding may show against a soft one.
  for (std::size_t i = 0; i < springs.size(); ++i)
    springs[i] = first[i] > 0.0 ? first[i] : soft_spring;
  springs = suit_springs(opensees, file, model, time_step, springs);
  std::ranges::replace(springs, 0.0, stiff_spring);
  return springs;
}

Linearisation Linearisation::find(Interpreter& opensees, const Model& model, Stepper& stepper,
                                  double time_step) {
  Linearisation linear;
  for (std::size_t quantity = 0; quantity < quantities.size(); ++quantity) {
    Probed probed = probe(stepper, time_step, quantity);
    linear.step.*derivatives[quantity] = std::move(probed.forces);
    linear.within_step[quantity] = std::move(probed.influences);
  }
  linear.step = without_springs(std::move(linear.step), time_step, stepper.springs());

  Probed probed = probe(stepper, 0.0, 0);
  linear.statics = std::move(probed.influences);
  linear.slow = without_springs({std::move(probed.forces)}, 0.0, stepper.springs());
  for (std::size_t i = 0; i < linear.statics.size(); ++i) {
    linear.has_inner_dynamics |= differ_inside(model, linear.within_step[0][i].displacements,
                                               linear.statics[i].displacements);
  }
  linear.slow.damping = linear.step.damping;
  linear.slow.mass = linear.step.mass;
  if (linear.has_inner_dynamics) {
    linear.slow.damping = condense(opensees, model, "setNodeVel", linear.statics);
    linear.slow.mass = condense(opensees, model, "setNodeAccel", linear.statics);
    linear.reached = find_reached(model, linear, time_step);
  }
  return linear;
}

}  // namespace seam::opensees
