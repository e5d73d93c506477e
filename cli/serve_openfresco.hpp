#pragma once

#include "cli/command_line.hpp"
#include "substructure_server/openfresco/element_request.hpp"

namespace seam {

/// The part of `seam serve` that `--protocol openfresco` chooses.
struct OpenFrescoService {
  openfresco::ElementRequest request;
  bool once = false;

  std::vector<Argument> arguments();
  /// Throws Error (input) if any of them is given. For the other protocols.
  void refuse_options() const;
  /// `node` is a file or an address. Returns the exit status.
  int serve(const std::string& node, const std::string& listen) const;
};

}  // namespace seam
