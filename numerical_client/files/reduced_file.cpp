#include "core/error.hpp"
#include "numerical_client/files/finish.hpp"
#include "numerical_client/kinds.hpp"
#include "numerical_client/solver/reduction.hpp"

namespace seam::solver {
namespace {

Model read_whole(const Field& path) {
  const Field file = Field::read(path.path());
  constexpr std::array readers = {read_structure_model, read_matrices_model,
                                  read_shear_building_model};
  Model model =
      readers[file.at("kind").choice(Keys{"structure", "matrices", "shear-building"})](file);
  if (!model.is_linear()) {
    path.reject("a linear model, but it yields or has P-delta",
                "Make the parts that yield substructures of their own.");
  }
  const auto& [stiffness, damping, mass] = model.linear;
  if (!stiffness.is_symmetric() || !damping.is_symmetric() || !mass.is_symmetric()) {
    path.reject("a model whose matrices are symmetric");
  }
  return model;
}

}  // namespace

SubstructureFactory read_reduced_node(const Field& file) {
  file.allow_keys({"kind", "title", "model", "frequency"});
  const double frequency = file.at("frequency").positive();
  const Model whole = read_whole(file.at("model"));
  try {
    return factory_of(reduce(whole, frequency));
  } catch (const Error& error) {
    file.fail(error.what());
  }
}

}  // namespace seam::solver
