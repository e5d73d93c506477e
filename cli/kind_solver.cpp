#include "cli/node_kinds.hpp"
#include "numerical_client/kinds.hpp"

namespace seam {
namespace {

const NodeKindEntry entries[] = {
    {"spring", solver::read_spring_node},
    {"dashpot", solver::read_dashpot_node},
    {"mass", solver::read_mass_node},
    {"tuned-mass", solver::read_tuned_mass_node},
    {"shear-building", solver::read_shear_building_node},
    {"structure", solver::read_structure_node},
    {"matrices", solver::read_matrices_node},
    {"reduced", solver::read_reduced_node},
    {"mr-damper", solver::read_mr_damper_node},
};

}  // namespace
}  // namespace seam
