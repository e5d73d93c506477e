#include "cli/node_kinds.hpp"
#include "substructure_server/openfresco/client_node.hpp"

namespace seam {
namespace {

const NodeKindEntry entry("openfresco", read_openfresco_node);

}  // namespace
}  // namespace seam
