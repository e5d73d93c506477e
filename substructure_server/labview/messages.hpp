#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/dof.hpp"
#include "substructure_server/tcp.hpp"

/// UI-SIMCOR's LabView protocol: lines of text, whose fields are separated by tabs.
namespace seam::labview {

using Fields = std::vector<std::string>;

/// Three fields, such as "x displacement 0.01" or "z moment 2e3".
struct Value {
  Dof dof = Dof::ux;
  bool is_force = false;  ///< Or a moment.
  double value = 0.0;
};

struct ControlPoint {
  std::string name;
  std::vector<Value> values;

  /// Throws Error (connection) unless it holds just one such value.
  double at(Dof dof, bool is_force) const;
};

/// Reads names, each followed by its values. Throws Error (connection).
std::vector<ControlPoint> parse_points(std::span<const std::string> fields);
void append(const ControlPoint& point, Fields& fields);

/// Whole messages over a connection, however they are split or joined on the way.
class Line {
 public:
  explicit Line(TcpConnection connection) : connection_(std::move(connection)) {}

  void send(const Fields& fields, double seconds);
  /// At least one field. Throws Error (connection) on silence, or on a line of over 64 kB.
  Fields receive(double seconds);

 private:
  TcpConnection connection_;
  std::string unread_;
};

}  // namespace seam::labview
