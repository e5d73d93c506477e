#pragma once

#include <memory>
#include <optional>
#include <span>

#include "transport/address.hpp"

namespace seam {

/// A UDP socket, on Asio. Failures are Error (connection).
class UdpSocket {
 public:
  enum class Role { client, server };

  /// A client sends to `address` and hears only from it. A server is bound to it, and sends to
  /// whoever it last heard from.
  UdpSocket(const Address& address, Role role);
  ~UdpSocket();

  /// Its own, with the port that was picked.
  Address address() const;
  void send(std::span<const char> datagram);
  /// Valid until the next call; nothing if none came in time.
  std::optional<std::span<const char>> receive(double seconds);

 private:
  struct Port;
  std::unique_ptr<Port> port_;
};

}  // namespace seam
