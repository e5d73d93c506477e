#pragma once

#include <optional>

#include "core/consistent_units.hpp"
#include "core/substructure.hpp"
#include "substructure_server/tcp.hpp"

namespace seam::labview {

struct ServeOptions {
  ConsistentUnits units;
  /// The client's time step. The protocol carries no time, so without this each move is static.
  std::optional<double> step;
};

/// Throws Error (input) if the protocol cannot carry all that the substructure needs.
void check_servable(const Description& description);

/// Answers one UI-SIMCOR or OpenFresco client as a LabView site would. Each executed proposal is a
/// final trial and its commit. Control points meet the substructure's points in order.
void serve_substructure(TcpConnection client, const SubstructureFactory& factory,
                        const ServeOptions& options);

}  // namespace seam::labview
