#pragma once

#include "substructure_server/labview/messages.hpp"

namespace seam::labview {

/// What stands behind a LabView server. An Error from it goes to the client as NOTOK.
class Site {
 public:
  virtual ~Site() = default;

  /// Checks the targets and keeps them. Nothing moves.
  virtual void propose(const std::vector<ControlPoint>& points) = 0;
  /// Moves to the targets last proposed.
  virtual void execute() = 0;
  /// The values of a control point, by its place among those proposed.
  virtual std::vector<Value> measure(std::size_t point) = 0;
};

/// Answers one client until it closes the session. A proposal is executed at most once. Throws
/// Error if the client vanishes or the user asks to stop.
void serve_session(TcpConnection connection, Site& site);

}  // namespace seam::labview
