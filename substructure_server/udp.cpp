#include "substructure_server/udp.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

#include "core/error.hpp"
#include "core/real_time.hpp"
#include "transport/spin_budget.hpp"

namespace seam {

using asio::ip::udp;

struct UdpSocket::Port {
  asio::io_context context{1};
  udp::socket socket{context};
  udp::endpoint peer;
  std::string name;
  SpinBudget budget;
  std::array<char, 1 << 16> buffer;

  void check(const asio::error_code& error) const {
    if (error)
      throw Error(ErrorKind::connection, "Cannot use {} for UDP: {}.", name, error.message());
  }
};

UdpSocket::UdpSocket(const Address& address, Role role) : port_(std::make_unique<Port>()) {
  port_->name = address.text();
  asio::error_code error;
  const auto found =
      udp::resolver(port_->context)
          .resolve(address.is_ipv6() ? udp::v6() : udp::v4(), address.host,
                   std::to_string(address.port), udp::resolver::numeric_service, error);
  port_->check(error);
  port_->peer = *found.begin();
  port_->socket.open(port_->peer.protocol());
  role == Role::server ? port_->socket.bind(port_->peer, error)
                       : port_->socket.connect(port_->peer, error);
  port_->check(error);
}

UdpSocket::~UdpSocket() = default;

Address UdpSocket::address() const {
  const udp::endpoint own = port_->socket.local_endpoint();
  return {own.address().to_string(), own.port()};
}

void UdpSocket::send(std::span<const char> datagram) {
  asio::error_code error;
  port_->socket.send_to(asio::buffer(datagram.data(), datagram.size()), port_->peer, 0, error);
  port_->check(error);
}

std::optional<std::span<const char>> UdpSocket::receive(double seconds) {
  // A real-time target answers sooner than this thread could go to sleep and be woken.
  port_->budget.spin([&] { return port_->socket.available() > 0; });
  asio::error_code error;
  std::size_t size = 0;
  port_->socket.async_receive_from(asio::buffer(port_->buffer), port_->peer,
                                   [&](const asio::error_code& result, std::size_t count) {
                                     error = result;
                                     size = count;
                                   });
  port_->context.restart();
  port_->context.run_until(after(now(), seconds));
  if (!port_->context.stopped()) {
    port_->socket.cancel();
    port_->context.run();
  }
  if (error == asio::error::operation_aborted) return std::nullopt;
  port_->check(error);
  return std::span(port_->buffer.data(), size);
}

}  // namespace seam
