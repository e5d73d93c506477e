#include "numerical_client/files/finish.hpp"

#include "core/error.hpp"

namespace seam {

const Keys common_keys = {"kind", "title", "inner_step"};

SubstructureFactory finish_model(const Field& file, Builder::Built built) {
  Model& model = built.model;
  if (const auto step = file.find("inner_step")) model.inner_step = step->positive();
  try {
    return factory_of(std::move(model));
  } catch (const Error& error) {
    file.fail(error.what());
  }
}

}  // namespace seam
