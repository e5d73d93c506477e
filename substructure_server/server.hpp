#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/substructure.hpp"

namespace seam {

/// Serves any substructure by node.proto, with gRPC's health and reflection services beside it.
/// Each run has a thread and substructures of its own, so a slow one delays no other.
class NodeServer {
 public:
  static constexpr std::size_t max_runs = 256;

  /// Listens at HOST:PORT; port 0 picks a free one. Throws Error: input if the address is not on
  /// loopback, system if it is taken.
  NodeServer(SubstructureFactory factory, const std::string& address);
  /// Ends the runs, each once its substructures have finished the call they are in, and stopped.
  ~NodeServer();

  /// Where it listens, with the port that was picked.
  const std::string& address() const;

  /// Takes in runs until `should_stop`, which it asks about twenty times a second.
  void serve_until(const std::function<bool()>& should_stop);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace seam
