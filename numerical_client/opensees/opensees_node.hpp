#pragma once

#include "core/files/field.hpp"
#include "core/substructure.hpp"

namespace seam {

/// A model that a user's script builds in a stock OpenSees; see docs/opensees.md. Reading the file
/// starts nothing. Each substructure has an OpenSees of its own, which ends with it, or with the
/// thread that made it.
SubstructureFactory read_opensees_node(const Field& file);

}  // namespace seam
