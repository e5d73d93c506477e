#pragma once

#include <vector>

#include "core/substructure.hpp"
#include "numerical_client/opensees/interpreter.hpp"

namespace seam::opensees {

/// What the user's script left in OpenSees. A *field* holds a value for each of `dofs`, in the
/// script's units.
struct Model {
  struct NodeDof {
    int node;
    int number;  ///< From 1, as OpenSees counts.
    int axis;    ///< Of a translation; otherwise -1.
    int node_dofs;
  };

  /// Checks the model against its node file, and changes nothing. Throws Error (input).
  static Model survey(Interpreter& opensees, const NodeFile& file);

  /// Yields a field, by a command such as "nodeDisp".
  Calls read_field(const std::string& command) const;
  /// Sets a field from the slots that begin at `first`, by a command such as "setNodeVel".
  Calls write_field(const std::string& command, std::size_t first = 0) const;
  /// For each of `fields`, the forces that the model needs to have it as its velocity or its
  /// acceleration, whichever `command` sets.
  std::vector<Vector> forces_of(Interpreter& opensees, const std::string& command,
                                const std::vector<Vector>& fields) const;

  int dimensions = 0;
  std::vector<int> nodes;
  std::vector<NodeDof> dofs;
  std::vector<std::size_t> interface;  ///< Indices into `dofs`, in the order of the points.
  std::vector<std::size_t> inner;      ///< Those that are neither fixed nor at the interface.
  Vector motion_unit;                  ///< Of each DOF of the interface, in SI.
  Vector force_unit;
  Vector3 mass{};  ///< In kg.

  Calls outputs;              ///< Each yields one value.
  Calls solver;               ///< The script's own constraints, numberer and system, or defaults.
  bool was_analysed = false;  ///< Otherwise its loads are still to be applied.
  bool has_loads = false;
  bool has_idle_loads = false;  ///< A pattern came after the last analysis, and so never acts.
};

}  // namespace seam::opensees
