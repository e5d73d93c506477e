#pragma once

#include "core/files/field.hpp"
#include "core/substructure.hpp"

namespace seam {

/// An OpenFresco element server, or OpenSees' adapter element, as a substructure; see
/// docs/openfresco.md. Either takes one connection in its life, so nothing dials before `start`.
SubstructureFactory read_openfresco_node(const Field& file);

}  // namespace seam
