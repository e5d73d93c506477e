#include "cli/node_kinds.hpp"
#include "numerical_client/kinds.hpp"

namespace seam {
namespace {

const NodeKindEntry entries[] = {
    {"spring", read_spring_node},
    {"dashpot", read_dashpot_node},
    {"mass", read_mass_node},
    {"tuned-mass", read_tuned_mass_node},
    {"shear-building", read_shear_building_node},
    {"structure", read_structure_node},
    {"mr-damper", read_mr_damper_node},
};

}  // namespace
}  // namespace seam
