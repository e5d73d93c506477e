#include "cli/node_kinds.hpp"
#include "numerical_client/batch/batch_node.hpp"

namespace seam {
namespace {

const NodeKindEntry entry("batch", read_batch_node);

}  // namespace
}  // namespace seam
