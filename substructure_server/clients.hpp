#pragma once

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "substructure_server/tcp.hpp"

namespace seam {

/// Serves one client after another until the user asks to stop. A client's Error ends it alone.
template <typename Serve>
void serve_clients(TcpListener& listener, Serve serve) {
  while (!interrupted()) {
    std::optional<TcpConnection> client = listener.accept(0.05);
    try {
      if (client) serve(*std::move(client));
    } catch (const Error& error) {
      if (!interrupted()) spdlog::warn("{}", error.what());
    }
  }
}

}  // namespace seam
