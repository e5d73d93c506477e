#include "cli/node_kinds.hpp"
#include "numerical_client/tank/tank.hpp"

namespace seam {
namespace {

const NodeKindEntry entries[] = {
    {"sloshing-tank", read_sloshing_tank_node},
    {"housner-tank", read_housner_tank_node},
};

}  // namespace
}  // namespace seam
