#include <cstdio>
#include <memory>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/node_kinds.hpp"
#include "core/interrupt.hpp"
#include "substructure_server/server.hpp"

namespace seam {
namespace {

struct ServeArguments {
  std::filesystem::path node;
  std::string listen = "127.0.0.1:7410";
  bool quiet = false;
};

int serve(const ServeArguments& arguments) {
  if (arguments.quiet) spdlog::set_level(spdlog::level::err);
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

Subcommand serve_command() {
  const auto arguments = std::make_shared<ServeArguments>();
  return {"serve",
          "Serve a substructure to coordinators, and print its address",
          "seam serve examples/mr-frame/damper.toml --listen 127.0.0.1:7410",
          {{"NODE", &arguments->node, "A node file or a model"},
           {"--listen", &arguments->listen,
            "A loopback address; port 0 picks a free one (default: 127.0.0.1:7410)", "HOST:PORT"},
           {"--quiet", &arguments->quiet, "Log nothing but the error that ends the program"}},
          [arguments] { return serve(*arguments); }};
}

const SubcommandEntry entry(serve_command());

}  // namespace
}  // namespace seam
