#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/holding.hpp"
#include "transport/address.hpp"

namespace seam {

/// A plain TCP connection, on Asio, for the protocols of other programs. Its calls block, and no
/// wait is without a limit. Failures are Error (connection), and name the peer.
///
/// Small messages leave at once and are acknowledged at once. OpenSees and OpenFresco leave Nagle's
/// algorithm on, so a delayed acknowledgement would cost them 40 ms a step.
class TcpConnection {
 public:
  static TcpConnection dial(const Address& address, double seconds);
  TcpConnection(TcpConnection&&) noexcept;
  TcpConnection& operator=(TcpConnection&&) noexcept;
  ~TcpConnection();

  const std::string& peer() const;

  /// Reads what has come, up to the size of `bytes`, which is not empty. Returns the count, or 0 if
  /// nothing came in time. Throws if the peer has closed.
  std::size_t read_some(std::span<char> bytes, double seconds);
  /// Fills `bytes`. Throws if that takes longer. It and `dial` call `report_holding` meanwhile.
  void read(std::span<char> bytes, double seconds);
  /// Throws if the peer takes nothing for so long.
  void write(std::span<const char> bytes, double seconds);

  /// While the result lives, a hold on this thread ends with an Error once the peer has closed, so
  /// that a released rig does not move for a client that has gone.
  [[nodiscard]] HoldingListener end_holds_when_closed() const;

 private:
  friend class TcpListener;
  struct Socket;
  explicit TcpConnection(std::unique_ptr<Socket> socket);

  std::unique_ptr<Socket> socket_;
};

class TcpListener {
 public:
  /// Port 0 picks a free one. Throws Error (system) if it cannot listen there.
  explicit TcpListener(const Address& address);
  ~TcpListener();

  /// Numeric, with the port that was picked.
  Address address() const;
  bool is_loopback() const;
  /// Nothing if nobody came in time.
  std::optional<TcpConnection> accept(double seconds);

 private:
  struct Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace seam
