#include "cli/node_kinds.hpp"
#include "numerical_client/devices/clipped_optimal.hpp"
#include "substructure_server/hardware/lab_file.hpp"
#include "substructure_server/hardware/lab_node.hpp"

namespace seam {
namespace {

SubstructureFactory read_laboratory_node(const Field& file) {
  return lab::LabFactory::of(lab::read_lab_settings(file, load_node));
}

const NodeKindEntry entries[] = {
    {"laboratory", read_laboratory_node},
    {"clipped-optimal", read_clipped_optimal_node},
};

}  // namespace
}  // namespace seam
