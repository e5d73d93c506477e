#include "transport/nodes.hpp"

#include <algorithm>
#include <map>

#include "core/interrupt.hpp"
#include "transport/link.hpp"
#include "transport/node_is_full.hpp"
#include "transport/remote_node.hpp"

namespace seam {
namespace {

/// Longer than most outages of a campus network. Past it, the run can still be resumed.
constexpr double usual_reconnect_seconds = 3600.0;
/// On loopback, a link that stays down means that its node has died.
constexpr double plain_reconnect_seconds = 10.0;
constexpr double usual_join_seconds = 60.0;

/// One node, on its way from a location to its substructures.
struct Node {
  std::string name;  ///< Of its first substructure.
  NodeLocation location;
  LinkOptions links;
  double deadline = 0.0;
  std::vector<std::size_t> requests;

  SubstructureFactory factory;
  std::unique_ptr<Route> route;
  std::unique_ptr<ChildProcess> process;
  std::unique_ptr<NodeLink> link;

  bool has_file() const { return !location.file.empty(); }
};

std::vector<Node> group_by_location(const std::vector<NodeRequest>& requests) {
  std::vector<Node> nodes;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const auto& [name, location, deadline, links] = requests[i];
    const std::string key =
        location.file.empty()
            ? location.text()
            : std::filesystem::absolute(location.file).lexically_normal().string();
    const auto [place, is_new] = places.try_emplace(key, nodes.size());
    if (is_new) nodes.push_back({name, location, links});
    Node& node = nodes[place->second];
    // One message carries them all, so it takes as long as the slowest may.
    node.deadline = std::max(node.deadline, deadline);
    node.requests.push_back(i);
  }
  return nodes;
}

/// Takes all nodes through one stage before any goes on, so that their waits overlap.
template <typename Action>
void for_each_node(std::vector<Node>& nodes, Action action) {
  for (Node& node : nodes) {
    try {
      action(node);
    } catch (const NodeIsFull& full) {
      throw NodeIsFull("Node '{}': {}", node.name, full.what());
    } catch (const Error& error) {
      throw Error(error.kind(), "Node '{}': {}", node.name, error.what());
    }
  }
}

/// Reads the coordinator's bundle once, and only if a node needs it.
class Bundles {
 public:
  std::optional<tls::Bundle> of(const LinkOptions& links) {
    if (!links.certs) return std::nullopt;
    return read_.try_emplace(*links.certs, *links.certs).first->second;
  }

 private:
  std::map<std::filesystem::path, tls::Bundle> read_;
};

std::unique_ptr<Route> route_to_joining(const Node& node,
                                        const std::optional<tls::Bundle>& bundle) {
  if (!node.links.listen) {
    throw Error(
        ErrorKind::input,
        "It is to join, but the coordinator listens nowhere. Give listen = \"HOST:PORT\" in "
        "the experiment's [links], or --listen.");
  }
  if (read_address(*node.links.listen).port == 0) {
    throw Error(
        ErrorKind::input,
        "The coordinator is to listen at {}; expected a port above 0, which the node can know.",
        *node.links.listen);
  }
  if (bundle && node.location.site.empty()) {
    throw Error(ErrorKind::input,
                "It is to join, but has no site, so any partner could take its place. Give the "
                "name in its certificate as site = \"NAME\", or write NAME@join.");
  }
  const std::size_t slash = node.location.address.find('/');
  const std::string name =
      slash == std::string::npos ? "" : node.location.address.substr(slash + 1);
  return joined_route(*node.links.listen, bundle, {node.location.site, name});
}

/// Settles the site's name, which by default is the host's.
std::unique_ptr<Route> route_to(Node& node, const std::optional<tls::Bundle>& bundle) {
  if (node.links.reconnect && *node.links.reconnect < 0.0) {
    throw Error(ErrorKind::input, "--reconnect is {}; expected 0 or more seconds.",
                *node.links.reconnect);
  }
  std::string& site = node.location.site;
  if (!bundle && !site.empty()) {
    throw Error(
        ErrorKind::input,
        "Without certificates, nothing shows that it is site '{}'. Give this coordinator's "
        "bundle from `seam certs` with --certs DIR, or as certs in the experiment's [links].",
        site);
  }
  if (node.location.joins()) return route_to_joining(node, bundle);
  std::vector<Address> addresses = resolve_for(node.location.address, bundle);
  if (bundle && site.empty()) site = read_address(node.location.address).host;
  return dialled_route({std::move(addresses), bundle, {site}});
}

void check_location(Node& node, const NodeOptions& options, Bundles& bundles) {
  if (!node.has_file()) {
    node.route = route_to(node, bundles.of(node.links));
  } else if (SubstructureFactory factory = options.load(node.location.file); options.embedded) {
    node.factory = std::move(factory);
  }
}

void start_process(Node& node) {
  if (!node.has_file() || node.factory) return;
  node.process = std::make_unique<ChildProcess>(
      ChildProcess::Options{{this_program(), "serve", std::filesystem::absolute(node.location.file),
                             "--listen", "127.0.0.1:0", "--quiet"}});
}

Address await_address(ChildProcess& process) {
  constexpr double slice = 0.05;
  for (int i = 0; i * slice < node_startup_seconds; ++i) {
    if (interrupted()) throw Error(ErrorKind::interrupted, "Interrupted while it was starting.");
    while (const std::optional<std::string> line = process.read_line(slice)) {
      if (const std::optional<Address> address = Address::parse(*line)) return *address;
    }
    if (const std::optional<int> status = process.wait(process.output_has_ended() ? slice : 0.0)) {
      throw Error(ErrorKind::connection, "Its process {} before it served.",
                  describe_exit(*status));
    }
  }
  throw Error(ErrorKind::connection, "Its process did not start to serve within {} s.",
              node_startup_seconds);
}

LinkTerms terms_of(const Node& node) {
  const NodeLocation& location = node.location;
  LinkTerms terms{.site = location.site, .address = location.text(), .deadline = node.deadline};
  if (node.has_file()) {
    terms.name = "node for " + location.file.filename().string();
    return terms;
  }
  terms.name = "node at " + location.address;
  terms.address = location.address;
  terms.reconnect = node.links.reconnect.value_or(
      node.links.certs ? usual_reconnect_seconds
                       : std::min(node.deadline, plain_reconnect_seconds));
  if (!location.joins()) return terms;
  terms.name = "node " + location.text();
  terms.join = terms.reconnect > 0.0 && node.links.reconnect
                   ? std::max(terms.reconnect, node.deadline)
                   : usual_join_seconds;
  return terms;
}

void make_link(Node& node, const std::shared_ptr<LinkGroup>& group) {
  if (node.factory) return;
  if (node.process) node.route = dialled_route({{await_address(*node.process)}});
  LinkTerms terms = terms_of(node);
  terms.group = group;
  node.link =
      std::make_unique<NodeLink>(std::move(terms), std::move(node.route), std::move(node.process));
}

std::vector<std::unique_ptr<Substructure>> open(Node& node, const NodeOptions& options) {
  if (node.link) {
    return open_remote_node(std::move(node.link), options.run_id, node.requests.size(),
                            options.measures_round_trips);
  }
  std::vector<std::unique_ptr<Substructure>> embedded(node.requests.size());
  std::ranges::generate(embedded, std::ref(node.factory));
  return embedded;
}

NodeLocation split_at_site(const std::string& text) {
  const std::size_t at = text.rfind('@');
  if (at == std::string::npos) return {.address = text};
  return {.address = text.substr(at + 1), .site = text.substr(0, at)};
}

}  // namespace

bool NodeLocation::is_address(const std::string& text) {
  const NodeLocation location = split_at_site(text);
  return location.joins() || Address::parse(location.address);
}

NodeLocation NodeLocation::parse(const std::string& text) {
  std::error_code unreadable;
  if (std::filesystem::exists(text, unreadable)) return {.file = text};
  if (is_address(text)) return split_at_site(text);
  throw Error(ErrorKind::input,
              "'{}' is neither a file that exists nor an address such as 127.0.0.1:7410.", text);
}

std::string NodeLocation::text() const {
  if (!file.empty()) return file;
  return site.empty() ? address : site + "@" + address;
}

std::vector<std::unique_ptr<Substructure>> open_nodes(const std::vector<NodeRequest>& requests,
                                                      const NodeOptions& options) {
  std::vector<Node> nodes = group_by_location(requests);
  Bundles bundles;
  for_each_node(nodes, [&](Node& node) { check_location(node, options, bundles); });
  for_each_node(nodes, start_process);
  const auto group = std::make_shared<LinkGroup>();
  for_each_node(nodes, [&](Node& node) { make_link(node, group); });
  std::vector<std::unique_ptr<Substructure>> substructures(requests.size());
  for_each_node(nodes, [&](Node& node) {
    std::vector<std::unique_ptr<Substructure>> opened = open(node, options);
    for (std::size_t i = 0; i < opened.size(); ++i) {
      if (opened[i]->describe().is_real_time) group->is_real_time = true;
      substructures[node.requests[i]] = std::move(opened[i]);
    }
  });
  return substructures;
}

}  // namespace seam
