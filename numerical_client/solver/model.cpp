#include "numerical_client/solver/model.hpp"

#include "numerical_client/solver/condensed.hpp"
#include "numerical_client/solver/elements.hpp"

namespace seam::solver {

Matrices Model::at_rest() const {
  Vector stiffness;
  for (const Law& law : laws) stiffness.push_back(law.initial_stiffness());
  return {linear.stiffness + weighted_square(deformation, stiffness), linear.damping, linear.mass};
}

SparseMatrix weighted_square(const SparseMatrix& rows, const Vector& weights) {
  return rows.transposed() * (SparseMatrix::diagonal(weights) * rows);
}

SubstructureFactory factory_of(Model model) {
  model.description.can_revert = model.description.can_reset = true;
  model.description.needs_ground_motion =
      !model.ground_mass.is_zero() || !model.outputs.ground_acceleration.is_zero();
  const auto shared = std::make_shared<const Model>(std::move(model));
  if (shared->size() > shared->interface_size()) return condensed_factory(shared);
  return [shared] { return std::make_unique<Elements>(shared, shared->description); };
}

}  // namespace seam::solver
