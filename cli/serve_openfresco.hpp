#pragma once

#include "cli/command_line.hpp"
#include "substructure_server/openfresco/element_request.hpp"
#include "transport/address.hpp"

namespace seam {

/// The part of `seam serve` that `--protocol openfresco` chooses.
struct OpenFrescoService {
  openfresco::ElementRequest request;
  bool once = false;

  std::vector<Argument> arguments();
  /// Throws Error (input) if any of them is given. For the other protocols.
  void refuse_options(bool allows_units_and_step) const;
  /// `node` is for messages. Returns the exit status.
  int serve(const std::string& node, const SubstructureFactory& factory,
            const Description& description, const Address& address) const;
};

}  // namespace seam
