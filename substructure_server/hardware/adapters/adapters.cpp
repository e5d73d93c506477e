#include "substructure_server/hardware/adapters/adapters.hpp"

namespace seam::lab {

const std::vector<Adapter>& adapters() {
  static const std::vector<Adapter> all = {labview_adapter(), generic_tcp_adapter(), udp_adapter()};
  return all;
}

}  // namespace seam::lab
