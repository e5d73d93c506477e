#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/lab_attendance.hpp"
#include "cli/node_kinds.hpp"
#include "cli/refuse_given.hpp"
#include "cli/serve_openfresco.hpp"
#include "cli/serving.hpp"
#include "coordinator/results/run_folder.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"
#include "substructure_server/clients.hpp"
#include "substructure_server/labview/substructure_site.hpp"

namespace seam {
namespace {

struct ServeArguments {
  std::filesystem::path node;
  Serving serving;
  ConsoleArguments console;
  std::string protocol = "grpc";
  bool quiet = false;
  OpenFrescoService openfresco;
};

int serve_grpc(const ServeArguments& arguments, const SubstructureFactory& factory) {
  arguments.openfresco.refuse_options(/*allows_units_and_step=*/false);
  return arguments.serving.serve(arguments.node, factory);
}

Address listening_address(const ServeArguments& arguments) {
  return read_address(arguments.serving.listening_address());
}

Description describe_steppable(const ServeArguments& arguments,
                               const SubstructureFactory& factory) {
  const std::unique_ptr<Substructure> sample = factory();
  if (sample->batch_solver()) {
    throw Error(ErrorKind::input, "{} is a batch solver, which cannot be stepped.",
                arguments.node.string());
  }
  Description description = sample->describe();
  sample->stop();
  return description;
}

int serve_openfresco(const ServeArguments& arguments, const SubstructureFactory& factory) {
  return arguments.openfresco.serve(arguments.node, factory, describe_steppable(arguments, factory),
                                    listening_address(arguments));
}

int serve_labview(const ServeArguments& arguments, const SubstructureFactory& factory) {
  arguments.openfresco.refuse_options(/*allows_units_and_step=*/true);
  const auto& request = arguments.openfresco.request;
  if (request.step && *request.step <= 0.0) {
    throw Error(ErrorKind::input, "--step is {}; expected seconds, above 0.", *request.step);
  }
  const labview::ServeOptions options{ConsistentUnits::parse(request.units.value_or("N,m")),
                                      request.step};
  labview::check_servable(describe_steppable(arguments, factory));
  TcpListener listener(listening_address(arguments));
  announce(arguments.node, listener.address().text());
  if (!listener.is_loopback())
    spdlog::warn("This protocol has no security: whoever reaches the port can move the node.");
  serve_clients(listener, [&](TcpConnection client) {
    labview::serve_substructure(std::move(client), factory, options);
  });
  return 0;
}

struct Protocol {
  std::string name;
  int (*serve)(const ServeArguments& arguments, const SubstructureFactory& factory);
  bool takes_address;
};

const std::vector<Protocol> protocols = {{"grpc", serve_grpc, false},
                                         {"openfresco", serve_openfresco, true},
                                         {"labview", serve_labview, true}};

/// For the older protocols, where `--certs` is for the link to the node that they forward to.
SubstructureFactory reach_node(const std::string& node, Serving serving) {
  NodeRequest request{.name = node, .location = NodeLocation::parse(node)};
  const bool is_file = request.location.address.empty();
  if (!is_file) request.links.certs = std::exchange(serving.certs, std::nullopt);
  serving.listen.reset();
  refuse_given(serving.arguments(), "is only for --protocol grpc");
  if (is_file) return load_node(request.location.file);
  if (request.location.joins()) {
    throw Error(ErrorKind::input,
                "A node that joins cannot be forwarded to. Have it listen, and give its address.");
  }
  return [request] { return std::move(open_nodes({request}, {.run_id = new_run_id()}).front()); };
}

int serve(ServeArguments& arguments) {
  if (arguments.quiet) spdlog::set_level(spdlog::level::err);
  const std::vector<std::string> names = names_of(protocols);
  const std::optional<std::size_t> chosen = find_name(names, arguments.protocol);
  if (!chosen) {
    throw Error(ErrorKind::input, "--protocol: '{}' is unknown. {}", arguments.protocol,
                suggest_name(names, arguments.protocol));
  }
  const Protocol& protocol = protocols[*chosen];
  const SubstructureFactory factory = protocol.takes_address
                                          ? reach_node(arguments.node, arguments.serving)
                                          : load_node(arguments.node);
  catch_interrupts();
  const auto attendance =
      attend_laboratory(factory, arguments.node, arguments.quiet, arguments.console);
  return protocol.serve(arguments, factory);
}

}  // namespace

Subcommand serve_command() {
  const auto arguments = std::make_shared<ServeArguments>();
  Subcommand command{
      "serve",
      "Serves a substructure to coordinators, and prints its address",
      "seam serve examples/mr-frame/damper.toml --listen 127.0.0.1:7410",
      {{"NODE", &arguments->node,
        "A node file or a model; for the older protocols also [SITE@]HOST:PORT"},
       {"--quiet", &arguments->quiet,
        "Log nothing but the error that ends the program, and take no operator's commands"},
       {"--protocol", &arguments->protocol,
        "grpc (default); openfresco, for OpenSees' genericClient; or labview, for UI-SIMCOR",
        "NAME"}},
      [arguments] { return serve(*arguments); }};
  command.add(arguments->serving.arguments());
  command.add(arguments->console.arguments());
  command.add(arguments->openfresco.arguments());
  return command;
}

}  // namespace seam
