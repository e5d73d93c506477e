#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/consistent_units.hpp"
#include "core/files/field.hpp"
#include "numerical_client/opensees/routine.hpp"

namespace seam::opensees {

/// A node file of kind "opensees", as docs/opensees.md describes it. Its fields are kept for the
/// errors that only the model can reveal.
struct NodeFile {
  struct InterfacePoint {
    Point point;
    Field node;
  };

  struct Output {
    std::string name;
    Unit unit;  ///< In which OpenSees gives it.
    Field tag;
    std::string command;         ///< Such as "eleResponse" or "nodeDisp".
    std::vector<Word> response;  ///< Of an element.
    int component = 0;           ///< Of an element's response, from 0.
    std::optional<Dof> dof;      ///< Of a node.
  };

  /// Throws Error (input).
  static NodeFile read(const Field& file);

  std::string place;
  std::filesystem::path script;
  Language language = Language::tcl;
  std::filesystem::path program;  ///< A bare name is looked up in PATH.
  ConsistentUnits units;
  std::vector<InterfacePoint> points;
  std::vector<Output> outputs;
  std::optional<bool> weight_in_script;
  bool is_linear = false;
  double tolerance = 1e-9;  ///< On the norm of an iteration's change of displacement.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
};

}  // namespace seam::opensees
