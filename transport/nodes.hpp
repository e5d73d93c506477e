#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/substructure.hpp"

namespace seam {

/// Reads and checks a node file. Throws Error (input).
using NodeLoader = std::function<SubstructureFactory(const std::filesystem::path&)>;

/// Where a substructure is: in a node file, or else behind an address.
struct NodeLocation {
  std::filesystem::path file;
  std::string address;

  /// Reads a command line's FILE_OR_ADDRESS. Throws Error (input) if it is neither.
  static NodeLocation parse(const std::string& text);
};

struct NodeRequest {
  std::string name;  ///< The substructure's, for messages.
  NodeLocation location;
  double deadline = 10.0;  ///< The longest silence to bear, in seconds.
};

struct NodeOptions {
  std::string run_id;
  NodeLoader load;
  bool embedded = false;  ///< Node files are served inside this process.
};

/// One described substructure for each request, in order, each with a state of its own. Those with
/// the same location share a node, and its one message a step. A node file gets a process of its
/// own, which ends with the last of its substructures, or with the calling thread.
///
/// Errors from here name the node. Errors from the substructures' calls give its address where
/// that helps, and leave the substructure's name and the step to the caller.
std::vector<std::unique_ptr<Substructure>> open_nodes(const std::vector<NodeRequest>& requests,
                                                      const NodeOptions& options);

}  // namespace seam
