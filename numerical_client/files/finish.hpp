#pragma once

#include "numerical_client/files/spring_keys.hpp"

namespace seam {

/// The keys that the top of every solver's file may have.
extern const Keys common_keys;

/// Applies those keys to a model, and makes its factory. An error gets the file's name.
SubstructureFactory finish_model(const Field& file, Builder::Built built);

}  // namespace seam
