#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace seam {

// Asio's sockets, for the protocols of controllers and of older coordinators. Addresses are
// HOST:PORT. Every wait has a limit in seconds and calls `report_holding` while it lasts. A
// failure is an Error (connection).

class TcpSocket {
 public:
  static TcpSocket connect(const std::string& address, double seconds);
  TcpSocket(TcpSocket&&) noexcept;
  ~TcpSocket();

  void write(std::string_view bytes, double seconds);
  /// Fills all of `bytes`, however they were split or joined on the way.
  void read(std::span<char> bytes, double seconds);
  /// Without its LF or CRLF. Refuses one of over 64 kB.
  std::string read_line(double seconds);
  /// Waits for as long as it takes for more to come. False if the peer has closed the connection,
  /// or the user has asked to stop.
  bool await_more();

 private:
  friend class TcpListener;
  struct Stream;

  explicit TcpSocket(std::unique_ptr<Stream> stream);

  std::unique_ptr<Stream> stream_;
};

class TcpListener {
 public:
  /// Port 0 picks a free one. Throws Error (system) if the address is taken.
  explicit TcpListener(const std::string& address);
  ~TcpListener();

  std::string address() const;
  /// Nothing once the user has asked to stop.
  std::optional<TcpSocket> accept();

 private:
  struct Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

class UdpSocket {
 public:
  enum class Role { client, server };

  /// A client sends to `address` and hears only from it. A server is bound to it, and sends to
  /// whoever it last heard from.
  UdpSocket(const std::string& address, Role role);
  ~UdpSocket();

  std::string address() const;
  void send(std::string_view datagram);
  /// Valid until the next call; nothing if none came in time.
  std::optional<std::string_view> receive(double seconds);

 private:
  struct Port;
  std::unique_ptr<Port> port_;
};

}  // namespace seam
