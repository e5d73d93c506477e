#pragma once

#include <filesystem>

#include "substructure_server/openfresco/element.hpp"

namespace seam::openfresco {

/// The options of `seam serve --protocol openfresco`, as the user typed them.
struct ElementRequest {
  std::optional<std::string> units;
  std::optional<double> step;
  std::vector<std::string> inputs;  ///< Each NAME=VALUE.
  std::optional<std::filesystem::path> record;
  RecordOptions record_options;
  std::optional<double> scale;
  std::optional<double> pga;
  std::optional<std::string> direction;
  bool still_ground = false;

  /// Throws Error (input) if they are wrong, or leave out what `node` needs.
  ElementOptions resolve(const Description& node) const;
};

}  // namespace seam::openfresco
