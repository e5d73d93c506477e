#include <cstdio>
#include <memory>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/node_kinds.hpp"
#include "cli/serve_openfresco.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"
#include "substructure_server/server.hpp"

namespace seam {
namespace {

struct ServeArguments {
  std::filesystem::path node;
  std::string listen = "127.0.0.1:7410";
  std::string protocol = "grpc";
  bool quiet = false;
  OpenFrescoService openfresco;
};

int serve_grpc(const ServeArguments& arguments) {
  arguments.openfresco.refuse_options();
  SubstructureFactory factory = load_node(arguments.node);
  catch_interrupts();
  NodeServer server(std::move(factory), arguments.listen);
  fmt::print("{}\n", server.address());
  std::fflush(stdout);
  spdlog::info("Serving {} at {}. Ctrl-C stops it.", arguments.node.string(), server.address());
  server.serve_until(interrupted);
  spdlog::info("Stopping.");
  return 0;
}

int serve_openfresco(const ServeArguments& arguments) {
  return arguments.openfresco.serve(arguments.node, arguments.listen);
}

struct Protocol {
  std::string name;
  int (*serve)(const ServeArguments& arguments);
};

const std::vector<Protocol> protocols = {{"grpc", serve_grpc}, {"openfresco", serve_openfresco}};

int serve(const ServeArguments& arguments) {
  if (arguments.quiet) spdlog::set_level(spdlog::level::err);
  const std::vector<std::string> names = names_of(protocols);
  const std::optional<std::size_t> chosen = find_name(names, arguments.protocol);
  if (!chosen) {
    throw Error(ErrorKind::input, "--protocol: '{}' is unknown. {}", arguments.protocol,
                suggest_name(names, arguments.protocol));
  }
  return protocols[*chosen].serve(arguments);
}

Subcommand serve_command() {
  const auto arguments = std::make_shared<ServeArguments>();
  Subcommand command{
      "serve",
      "Serve a substructure to coordinators, and print its address",
      "seam serve examples/mr-frame/damper.toml --listen 127.0.0.1:7410",
      {{"NODE", &arguments->node, "A node file or a model; for openfresco also HOST:PORT"},
       {"--listen", &arguments->listen,
        "A loopback address; port 0 picks a free one (default: 127.0.0.1:7410)", "HOST:PORT"},
       {"--quiet", &arguments->quiet, "Log nothing but the error that ends the program"},
       {"--protocol", &arguments->protocol,
        "grpc (default), or openfresco for OpenSees' genericClient, with the options below",
        "NAME"}},
      [arguments] { return serve(*arguments); }};
  command.add(arguments->openfresco.arguments());
  return command;
}

const SubcommandEntry entry(serve_command());

}  // namespace
}  // namespace seam
