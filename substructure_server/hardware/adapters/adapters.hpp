#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "substructure_server/hardware/settings.hpp"
#include "transport/address.hpp"

namespace seam::lab {

/// Called once a simulator listens, with the port that was picked.
using Listening = std::function<void(const Address&)>;

/// A controller's protocol, from both ends.
struct Adapter {
  std::string name;
  /// Connects, and moves nothing.
  std::unique_ptr<Controller> (*connect)(const LabSettings& settings);
  /// Stands in for the equipment, with `rig` behind it, until the user asks to stop. May be null.
  void (*simulate)(const LabSettings& settings, const Address& address, const Listening& listening,
                   Controller& rig);
};

/// The protocols that a node file can name, beside "simulated".
const std::vector<Adapter>& adapters();

Adapter labview_adapter();
Adapter generic_tcp_adapter();
Adapter udp_adapter();

}  // namespace seam::lab
