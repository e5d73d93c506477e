#include "cli/serve_openfresco.hpp"

#include <cstdio>

#include <spdlog/spdlog.h>

#include "cli/record_arguments.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"
#include "substructure_server/openfresco/element_server.hpp"

namespace seam {
namespace {

std::string list_dofs(const Description& node) {
  std::vector<std::string> names;
  for (const Point& point : node.points) {
    for (const Dof dof : point.dofs) names.push_back(point.name + "." + name_of(dof));
  }
  return list_names(names);
}

}  // namespace

std::vector<Argument> OpenFrescoService::arguments() {
  std::vector<Argument> all = {
      {"--units", &request.units, "The client's force and length (N,m)", "FORCE,LENGTH"},
      {"--input", &request.inputs, "Hold an input of the node, in SI", "NAME=VALUE"},
      {"--step", &request.step, "The client's time step, if the node must know it ahead", "S"},
      {"--once", &once, "End when the clients have left; the status tells if one failed"},
      {"--record", &request.record, "The client's ground motion, for a node with mass", "FILE"},
      {"--scale", &request.scale, "Multiply the record", "X"},
      {"--pga", &request.pga, "Scale the record to this peak", "M_S2"},
      {"--direction", &request.direction, "Of the record: ux, uy or uz", "DOF"},
      {"--still-ground", &request.still_ground, "The client's analysis has no ground motion"}};
  for (Argument& more : record_arguments(request.record_options)) all.push_back(std::move(more));
  return all;
}

void OpenFrescoService::refuse_options(bool allows_units_and_step) const {
  if (request.record || request.scale || request.pga || request.direction || request.still_ground ||
      !request.inputs.empty() || once) {
    throw Error(ErrorKind::input,
                "--input, --once and the record's options need --protocol openfresco.");
  }
  if (!allows_units_and_step && (request.units || request.step)) {
    throw Error(ErrorKind::input,
                "--units and --step need --protocol openfresco or labview. Over gRPC the "
                "coordinator brings both.");
  }
}

int OpenFrescoService::serve(const std::string& node, const SubstructureFactory& factory,
                             const Description& description, const Address& address) const {
  using Server = openfresco::ElementServer;
  Server server(factory, request.resolve(description), address);
  catch_interrupts();
  fmt::print("{}\n", server.address().text());
  std::fflush(stdout);
  spdlog::info("Serving {} to genericClient at {}, in {}. Its DOFs, in order: {}.", node,
               server.address().text(), request.units.value_or("N,m"), list_dofs(description));
  const Server::Tally tally = server.serve_until([&](const Server::Tally& now) {
    return interrupted() || (once && now.finished > 0 && now.connected == 0);
  });
  return once && tally.failed > 0 ? 1 : 0;
}

}  // namespace seam
