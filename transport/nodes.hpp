#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/substructure.hpp"

namespace seam {

/// Reads and checks a node file. Throws Error (input).
using NodeLoader = std::function<SubstructureFactory(const std::filesystem::path&)>;

/// Where a substructure is: in a node file, or else behind an address.
struct NodeLocation {
  std::filesystem::path file;
  std::string address;  ///< HOST:PORT; or "join" or "join/NAME", for a node that dials in.
  std::string site;     ///< The name in the node's certificate. Empty for the address's host.

  /// Reads a command line's FILE or [SITE@]ADDRESS. Throws Error (input) if it is neither.
  static NodeLocation parse(const std::string& text);
  static bool is_address(const std::string& text);
  /// What `parse` reads.
  std::string text() const;
  bool joins() const { return address == "join" || address.starts_with("join/"); }
};

/// How a coordinator reaches the nodes that it does not start itself.
struct LinkOptions {
  std::optional<std::filesystem::path> certs;  ///< Its bundle. Without one, only loopback.
  std::optional<std::string> listen;           ///< Where nodes join.
  /// The seconds for which a run waits for a link that has dropped. By default an hour with
  /// `certs`, and without them the node's deadline, up to 10 s.
  std::optional<double> reconnect;
};

struct NodeRequest {
  std::string name;  ///< The substructure's, for messages.
  NodeLocation location;
  double deadline = 10.0;  ///< The longest silence to bear, in seconds.
  LinkOptions links;
};

struct NodeOptions {
  std::string run_id;
  NodeLoader load;
  bool embedded = false;              ///< Node files are served inside this process.
  bool measures_round_trips = false;  ///< Each link's status then starts with the network's own.
};

/// One described substructure for each request, in order, each with a state of its own. Those with
/// the same location share a node, and its one message a step. A node file gets a process of its
/// own, which ends with the last of its substructures, or with the calling thread.
///
/// Errors from here name the node, and are NodeIsFull if a later attempt may do. Errors from the
/// substructures' calls give its address where that helps, and leave the substructure's name and
/// the step to the caller.
std::vector<std::unique_ptr<Substructure>> open_nodes(const std::vector<NodeRequest>& requests,
                                                      const NodeOptions& options);

}  // namespace seam
