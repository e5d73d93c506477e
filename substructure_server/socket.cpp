#include "substructure_server/socket.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>

#include "core/error.hpp"
#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "core/real_time.hpp"
#include "transport/address.hpp"

namespace seam {
namespace {

using asio::ip::tcp;
using asio::ip::udp;

constexpr double wait_slice = 0.05;
constexpr std::size_t most_bytes = 1 << 16;

/// Starts an operation on `socket`, and runs it until it ends or `deadline` passes.
template <typename Socket, typename Start>
std::optional<asio::error_code> run_until(asio::io_context& context, Socket& socket,
                                          Instant deadline, Start start) {
  const auto result = std::make_shared<std::optional<asio::error_code>>();
  start([result](const asio::error_code& code) { *result = code; });
  while (true) {
    context.restart();
    context.run_until(std::min(deadline, after(now(), wait_slice)));
    if (*result) return *result;
    if (now() >= deadline) break;
    report_holding();
  }
  socket.cancel();
  return std::nullopt;
}

template <typename Socket>
bool is_ready(asio::io_context& context, Socket& socket, asio::socket_base::wait_type kind,
              Instant deadline) {
  return run_until(context, socket, deadline, [&](auto done) { socket.async_wait(kind, done); })
      .has_value();
}

template <typename Protocol>
typename Protocol::endpoint resolve(asio::io_context& context, const std::string& text) {
  const std::optional<Address> address = Address::parse(text);
  if (!address) throw Error(ErrorKind::input, "The address is '{}'; expected HOST:PORT.", text);
  asio::error_code failure;
  const auto found = typename Protocol::resolver(context).resolve(
      address->is_ipv6() ? Protocol::v6() : Protocol::v4(), address->host,
      std::to_string(address->port), asio::ip::resolver_base::numeric_service, failure);
  if (failure) throw Error(ErrorKind::connection, "Cannot find {}: {}.", text, failure.message());
  return *found.begin();
}

template <typename Endpoint>
std::string text_of(const Endpoint& endpoint) {
  return Address{endpoint.address().to_string(), endpoint.port()}.text();
}

void refuse_taken(const asio::error_code& failure, const std::string& address) {
  if (!failure) return;
  throw Error(ErrorKind::system, "Cannot listen on {}: {}. Choose another with --listen.", address,
              failure.message());
}

}  // namespace

struct TcpSocket::Stream {
  asio::io_context context{1};
  tcp::socket socket{context};
  std::string peer;
  std::string unread;

  void prepare() {
    socket.non_blocking(true);
    socket.set_option(tcp::no_delay(true));
  }

  /// Adds to `unread` what has come, if anything has. False at the end.
  bool take_in() {
    char buffer[most_bytes];
    asio::error_code failure;
    unread.append(buffer, socket.read_some(asio::buffer(buffer), failure));
    // A peer that leaves Nagle's algorithm on waits 40 ms for each acknowledgement that is delayed.
    const int on = 1;
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    return !failure || failure == asio::error::would_block;
  }

  template <typename IsEnough>
  void take_in_until(IsEnough is_enough, double seconds) {
    for (const Instant deadline = after(now(), seconds); !is_enough();) {
      if (!is_ready(context, socket, tcp::socket::wait_read, deadline)) {
        throw Error(ErrorKind::connection, "{} sent {} within {:g} s.", peer,
                    unread.empty() ? "nothing" : "only part of a message", seconds);
      }
      if (!take_in()) throw Error(ErrorKind::connection, "{} has closed the connection.", peer);
    }
  }
};

TcpSocket::TcpSocket(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
TcpSocket::TcpSocket(TcpSocket&&) noexcept = default;
TcpSocket::~TcpSocket() = default;

TcpSocket TcpSocket::connect(const std::string& address, double seconds) {
  auto stream = std::make_unique<Stream>();
  stream->peer = address;
  const tcp::endpoint endpoint = resolve<tcp>(stream->context, address);
  const auto result = run_until(stream->context, stream->socket, after(now(), seconds),
                                [&](auto done) { stream->socket.async_connect(endpoint, done); });
  if (!result || *result) {
    throw Error(ErrorKind::connection, "Cannot connect to {}: {}.", address,
                result ? result->message() : "no answer");
  }
  stream->prepare();
  return TcpSocket(std::move(stream));
}

void TcpSocket::write(std::string_view bytes, double seconds) {
  for (const Instant deadline = after(now(), seconds); !bytes.empty();) {
    asio::error_code failure;
    bytes.remove_prefix(stream_->socket.write_some(asio::buffer(bytes), failure));
    if (failure == asio::error::would_block &&
        is_ready(stream_->context, stream_->socket, tcp::socket::wait_write, deadline)) {
      continue;
    }
    if (failure)
      throw Error(ErrorKind::connection, "Cannot send to {}: {}.", stream_->peer,
                  failure.message());
  }
}

void TcpSocket::read(std::span<char> bytes, double seconds) {
  std::string& unread = stream_->unread;
  stream_->take_in_until([&] { return unread.size() >= bytes.size(); }, seconds);
  unread.erase(0, unread.copy(bytes.data(), bytes.size()));
}

std::string TcpSocket::read_line(double seconds) {
  std::string& unread = stream_->unread;
  stream_->take_in_until(
      [&] { return unread.find('\n') != std::string::npos || unread.size() > most_bytes; },
      seconds);
  const std::size_t end = unread.find('\n');
  if (end > most_bytes)
    throw Error(ErrorKind::connection, "{} sent a line of over 64 kB.", stream_->peer);
  std::string line = unread.substr(0, end);
  unread.erase(0, end + 1);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

bool TcpSocket::await_more() {
  while (stream_->unread.empty()) {
    if (interrupted()) return false;
    const bool has_news = is_ready(stream_->context, stream_->socket, tcp::socket::wait_read,
                                   after(now(), wait_slice));
    if (has_news && !stream_->take_in()) return false;
  }
  return true;
}

struct TcpListener::Acceptor {
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

TcpListener::TcpListener(const std::string& address) : acceptor_(std::make_unique<Acceptor>()) {
  const tcp::endpoint endpoint = resolve<tcp>(acceptor_->context, address);
  tcp::acceptor& acceptor = acceptor_->acceptor;
  acceptor.open(endpoint.protocol());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  asio::error_code failure;
  acceptor.bind(endpoint, failure);
  refuse_taken(failure, address);
  acceptor.listen();
  acceptor.non_blocking(true);
}

TcpListener::~TcpListener() = default;

std::string TcpListener::address() const { return text_of(acceptor_->acceptor.local_endpoint()); }

std::optional<TcpSocket> TcpListener::accept() {
  auto stream = std::make_unique<TcpSocket::Stream>();
  while (!interrupted()) {
    tcp::endpoint peer;
    asio::error_code failure;
    acceptor_->acceptor.accept(stream->socket, peer, failure);
    if (!failure) {
      stream->peer = text_of(peer);
      stream->prepare();
      return TcpSocket(std::move(stream));
    }
    is_ready(acceptor_->context, acceptor_->acceptor, tcp::acceptor::wait_read,
             after(now(), wait_slice));
  }
  return std::nullopt;
}

struct UdpSocket::Port {
  asio::io_context context{1};
  udp::socket socket{context};
  udp::endpoint peer;
  std::array<char, most_bytes> buffer;
};

UdpSocket::UdpSocket(const std::string& address, Role role) : port_(std::make_unique<Port>()) {
  port_->peer = resolve<udp>(port_->context, address);
  port_->socket.open(port_->peer.protocol());
  port_->socket.non_blocking(true);
  asio::error_code failure;
  if (role == Role::server) {
    port_->socket.bind(port_->peer, failure);
    refuse_taken(failure, address);
  } else if (port_->socket.connect(port_->peer, failure)) {
    throw Error(ErrorKind::connection, "Cannot reach {}: {}.", address, failure.message());
  }
}

UdpSocket::~UdpSocket() = default;

std::string UdpSocket::address() const { return text_of(port_->socket.local_endpoint()); }

void UdpSocket::send(std::string_view datagram) {
  asio::error_code failure;
  port_->socket.send_to(asio::buffer(datagram), port_->peer, 0, failure);
  if (failure)
    throw Error(ErrorKind::connection, "Cannot send to {}: {}.", text_of(port_->peer),
                failure.message());
}

std::optional<std::string_view> UdpSocket::receive(double seconds) {
  const Instant deadline = after(now(), seconds);
  while (is_ready(port_->context, port_->socket, udp::socket::wait_read, deadline)) {
    asio::error_code failure;
    udp::endpoint sender;
    const std::size_t size =
        port_->socket.receive_from(asio::buffer(port_->buffer), sender, 0, failure);
    if (failure == asio::error::would_block) continue;
    if (failure)
      throw Error(ErrorKind::connection, "Cannot reach {}: {}.", text_of(port_->peer),
                  failure.message());
    port_->peer = sender;
    return std::string_view(port_->buffer.data(), size);
  }
  return std::nullopt;
}

}  // namespace seam
