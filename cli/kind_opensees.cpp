#include "cli/node_kinds.hpp"
#include "numerical_client/opensees/opensees_node.hpp"

namespace seam {
namespace {

const NodeKindEntry entry("opensees", read_opensees_node);

}  // namespace
}  // namespace seam
