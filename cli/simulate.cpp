#include <cstdio>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/node_kinds.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"
#include "substructure_server/hardware/lab_file.hpp"
#include "substructure_server/hardware/simulated_rig.hpp"

namespace seam {
namespace {

struct SimulateArguments {
  std::filesystem::path node;
  std::optional<std::string> listen;
};

Address listening_address(const Address& wanted) {
  try {
    return resolve_loopback(wanted.text()).front();
  } catch (const Error&) {
    throw Error(ErrorKind::input,
                "A simulated controller listens on loopback only, and not at {}. To practise, "
                "simulate and serve a copy of the node file with address = \"127.0.0.1:{}\".",
                wanted.text(), wanted.port);
  }
}

int simulate(const SimulateArguments& arguments) {
  const Field file = Field::read(arguments.node);
  if (lower_case(file.at("kind").text()) != "laboratory") file.at("kind").reject("\"laboratory\"");
  const lab::LabSettings settings = lab::read_lab_settings(file, load_node);
  const auto index = find_name(names_of(lab::adapters()), settings.controller.protocol);
  if (!index || lab::adapters()[*index].simulate == nullptr) {
    file.at("controller")
        .at("protocol")
        .reject("the protocol of a controller that Seam can stand in for");
  }
  if (!settings.model) file.fail("a simulated rig needs [specimen] model = \"NODE_FILE\".");
  const Address address = listening_address(arguments.listen ? read_address(*arguments.listen)
                                                             : settings.controller.address);

  catch_interrupts();
  lab::SimulatedRig rig(settings, /*keeps_wall_time=*/true);
  std::optional<RealTimePriority> priority;
  if (settings.motion.mode == lab::MotionSettings::Mode::real_time) priority.emplace();
  const auto announce = [&](const Address& bound) {
    fmt::print("{}\n", bound.text());
    std::fflush(stdout);
    spdlog::info("A simulated {} controller listens at {}. Ctrl-C stops it.",
                 settings.controller.protocol, bound.text());
  };
  lab::adapters()[*index].simulate(settings, address, announce, rig);
  return 0;
}

}  // namespace

Subcommand simulate_command() {
  const auto arguments = std::make_shared<SimulateArguments>();
  return {"simulate",
          "Stands in for a laboratory's controller, with a simulated rig behind it",
          "seam simulate examples/rig/over-udp.toml",
          {{"NODE", &arguments->node, "The laboratory's node file"},
           {"--listen", &arguments->listen, "A loopback address, in place of the controller's",
            "HOST:PORT"}},
          [arguments] { return simulate(*arguments); }};
}

}  // namespace seam
